//! Signs requests to SQS's JSON protocol, as an SDK does.

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::hmac;
use serde_json::Value;

const SIGNED_HEADERS: &str = "host;x-amz-date;x-amz-target";

/// Its signatures have the time at which it was made, so they serve for a quarter of an hour.
#[derive(Clone)]
pub struct AwsSigner {
    time: String,
    scope: String,
    access_key_id: String,
    key: hmac::Key,
}

impl AwsSigner {
    pub fn new(access_key_id: &str, secret: &str) -> AwsSigner {
        let time = jiff::Timestamp::now()
            .strftime("%Y%m%dT%H%M%SZ")
            .to_string();
        let scope = format!("{}/us-east-1/sqs/aws4_request", &time[..8]);
        let mut key = hmac::Key::new(hmac::HMAC_SHA256, format!("AWS4{secret}").as_bytes());
        for part in scope.split('/') {
            let next = hmac::sign(&key, part.as_bytes());
            key = hmac::Key::new(hmac::HMAC_SHA256, next.as_ref());
        }
        AwsSigner {
            access_key_id: access_key_id.to_owned(),
            time,
            scope,
            key,
        }
    }

    /// From the reply to `key/aws_credentials`.
    pub fn of(credentials: &Value) -> AwsSigner {
        let text = |name: &str| credentials[name].as_str().unwrap();
        AwsSigner::new(text("access_key_id"), text("secret_access_key"))
    }

    /// For a `POST` to the root.
    pub fn headers(&self, host: &str, action: &str, body: &str) -> [(&'static str, String); 3] {
        let AwsSigner { time, scope, .. } = self;
        let hash = |text: &str| hex::encode(digest(&SHA256, text.as_bytes()));
        let target = format!("AmazonSQS.{action}");
        let headers = format!("host:{host}\nx-amz-date:{time}\nx-amz-target:{target}\n");
        let request = format!("POST\n/\n\n{headers}\n{SIGNED_HEADERS}\n{}", hash(body));
        let text = format!("AWS4-HMAC-SHA256\n{time}\n{scope}\n{}", hash(&request));
        let authorization = format!(
            "AWS4-HMAC-SHA256 Credential={}/{scope}, SignedHeaders={SIGNED_HEADERS}, Signature={}",
            self.access_key_id,
            hex::encode(hmac::sign(&self.key, text.as_bytes()))
        );
        [
            ("authorization", authorization),
            ("x-amz-date", time.clone()),
            ("x-amz-target", target),
        ]
    }
}
