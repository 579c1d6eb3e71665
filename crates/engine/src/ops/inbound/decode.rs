//! Undoes a body's `Content-Encoding`, within the limit on its size.

use std::io::{self, Read};
use std::sync::Arc;

use bytes::Bytes;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use http::header::CONTENT_ENCODING;
use reknock_api::types::ErrorCode;
use reknock_core::TenantId;
use ruzstd::decoding::StreamingDecoder;
use tokio::sync::Semaphore;

use super::Inbound;
use crate::base::Base;
use crate::{Error, Reservation, Result};

/// Bodies that are decoded at once. Each decoder holds a window of up to 16 MiB.
const THREADS: usize = 2;
const MAX_CODINGS: usize = 2;
/// The most that RFC 9659 lets a sender use.
const ZSTD_WINDOW: u64 = 8 << 20;

#[derive(Clone, Copy)]
enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

impl Coding {
    /// Senders also put such things as `utf-8` in this header, which change nothing.
    fn named(name: &str) -> Option<Coding> {
        Some(match name.trim().to_ascii_lowercase().as_str() {
            "gzip" | "x-gzip" => Coding::Gzip,
            "deflate" => Coding::Deflate,
            "br" => Coding::Brotli,
            "zstd" => Coding::Zstd,
            _ => return None,
        })
    }

    fn reader<'a>(self, coded: &'a [u8]) -> io::Result<Box<dyn Read + 'a>> {
        // Some senders mean by deflate the bare stream, without zlib's header.
        let has_zlib_header = matches!(*coded, [first, second, ..]
            if first & 0x0f == 8 && u16::from_be_bytes([first, second]).is_multiple_of(31));
        Ok(match self {
            Coding::Gzip => Box::new(MultiGzDecoder::new(coded)),
            Coding::Deflate if has_zlib_header => Box::new(ZlibDecoder::new(coded)),
            Coding::Deflate => Box::new(DeflateDecoder::new(coded)),
            // This start asks for a window of up to a gigabyte, which HTTP does not have.
            Coding::Brotli if coded.first() == Some(&0x11) => {
                return Err(io::Error::other("its window is too large"));
            }
            Coding::Brotli => Box::new(brotli_decompressor::Decompressor::new(coded, 8 << 10)),
            Coding::Zstd => Box::new(
                StreamingDecoder::new_with_max_window_size(coded, ZSTD_WINDOW)
                    .map_err(io::Error::other)?,
            ),
        })
    }
}

pub struct Decoded {
    pub body: Bytes,
    /// Set if it cannot be decoded. The body is then as it came.
    pub fault: Option<String>,
    pub memory: Reservation,
}

pub struct Decoder(Arc<Semaphore>);

impl Default for Decoder {
    fn default() -> Decoder {
        Decoder(Arc::new(Semaphore::new(THREADS)))
    }
}

impl Decoder {
    pub async fn decode(
        &self,
        base: &Base,
        tenant: &str,
        inbound: &Inbound<'_>,
    ) -> Result<Decoded> {
        let values = inbound.headers.get_all(CONTENT_ENCODING).iter();
        let names = values.flat_map(|value| value.to_str().unwrap_or_default().split(','));
        let codings: Vec<Coding> = names.filter_map(Coding::named).collect();
        let mut decoded = Decoded {
            body: inbound.body.clone(),
            fault: None,
            memory: base.reserve_for(Some(TenantId::of(tenant))),
        };
        if codings.is_empty() {
            return Ok(decoded);
        }
        let most = base.config.max_payload_bytes;
        let thread = self.0.clone().acquire_owned().await;
        let work = tokio::task::spawn_blocking(move || {
            let _thread = thread;
            match undo(&codings, decoded.body.clone(), most, &mut decoded.memory) {
                Ok(body) => decoded.body = body,
                Err(Failure::Refused(error)) => return Err(error),
                // A proxy has decoded it, and left the header.
                Err(Failure::Broken(_)) if str::from_utf8(&decoded.body).is_ok() => {}
                Err(Failure::Broken(error)) => {
                    decoded.fault = Some(format!(
                        "the body is not what its Content-Encoding says: {error}"
                    ));
                }
            }
            Ok(decoded)
        });
        work.await
            .map_err(|_| Error::unavailable("the request was interrupted"))?
    }
}

enum Failure {
    Broken(io::Error),
    Refused(Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Broken(error)
    }
}

/// Each coding is first only measured, so that a body which is too large takes no memory.
fn undo(
    codings: &[Coding],
    mut body: Bytes,
    most: usize,
    memory: &mut Reservation,
) -> std::result::Result<Bytes, Failure> {
    if codings.len() > MAX_CODINGS {
        return Err(io::Error::other(format!("it names over {MAX_CODINGS} codings")).into());
    }
    for coding in codings.iter().rev() {
        let size = io::copy(
            &mut coding.reader(&body)?.take(most as u64 + 1),
            &mut io::sink(),
        )? as usize;
        if size > most {
            let message = format!(
                "decoded, the request body is over the limit of {most} bytes (--max-payload-bytes)"
            );
            return Err(Failure::Refused(Error::new(ErrorCode::TooLarge, message)));
        }
        memory.grow(size).map_err(Failure::Refused)?;
        let mut plain = vec![0; size];
        coding.reader(&body)?.read_exact(&mut plain)?;
        body = plain.into();
    }
    Ok(body)
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};
    use reknock_testkit::fuzz::{cases, odd_text};
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    use super::*;

    const MOST: u64 = 1 << 16;

    fn read(reader: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.take(MOST).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A stream of one stored block, since only a decoder is at hand.
    fn brotli(plain: &[u8]) -> Vec<u8> {
        let head = ((plain.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes();
        [&head[..3], plain, &[3]].concat()
    }

    #[test]
    fn each_coding_is_undone_and_a_cut_body_is_never_taken_for_a_shorter_one() {
        let level = Compression::fast();
        for mut rng in cases().take(200) {
            let plain = format!("{{{}", odd_text(&mut rng).repeat(rng.usize(1..50))).into_bytes();
            let plain = &plain[..];
            for (name, mut coded) in [
                ("GZip", read(GzEncoder::new(plain, level)).unwrap()),
                ("deflate", read(ZlibEncoder::new(plain, level)).unwrap()),
                ("deflate", read(DeflateEncoder::new(plain, level)).unwrap()),
                (" br", brotli(plain)),
                ("zstd", compress_to_vec(plain, CompressionLevel::Fastest)),
            ] {
                let coding = Coding::named(name).unwrap();
                let undone = |coded: &[u8]| coding.reader(coded).and_then(read).ok();
                assert_eq!(undone(&coded).as_deref(), Some(plain), "{name}");
                let cut = undone(&coded[..rng.usize(1..coded.len())]);
                assert!(cut.is_none_or(|it| it == plain), "{name}");
                // Not all have a checksum, so this need only end.
                let place = rng.usize(..coded.len());
                coded[place] = rng.u8(..);
                undone(&coded);
            }
        }
    }
}
