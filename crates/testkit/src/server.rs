//! Real `reknock serve` processes, and plain HTTP calls to them.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::{Database, PATIENCE, StoreKind, eventually, eventually_within};

pub const ADMIN_KEY: &str = "the-admin-key-of-the-tests";

/// How to start a server. By default it may send to 127.0.0.0/8, and has [`ADMIN_KEY`].
#[derive(Clone)]
pub struct Launch {
    pub program: PathBuf,
    pub database: Arc<Database>,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// A command that runs the program in its own place, such as `prlimit`.
    pub wrapper: Vec<String>,
}

impl Launch {
    pub async fn new(program: &str, store: StoreKind) -> Launch {
        Launch::on(program, Arc::new(Database::new(store).await))
    }

    pub fn on(program: &str, database: Arc<Database>) -> Launch {
        let (location, home) = (
            database.location.clone(),
            database.dir.path().display().to_string(),
        );
        (Launch {
            program: program.into(),
            database,
            args: Vec::new(),
            env: Vec::new(),
            wrapper: Vec::new(),
        })
        .env("HOME", &home)
        .env("REKNOCK_DATABASE", &location)
        .env("REKNOCK_LISTEN", "127.0.0.1:0")
        .env("REKNOCK_API_KEY", ADMIN_KEY)
        .env("REKNOCK_ALLOW_DESTINATION", "127.0.0.0/8")
    }

    pub fn args(mut self, args: &[&str]) -> Launch {
        self.args.extend(args.iter().map(|arg| (*arg).to_owned()));
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Launch {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn under(mut self, wrapper: &[&str]) -> Launch {
        self.wrapper
            .extend(wrapper.iter().map(|word| (*word).to_owned()));
        self
    }

    /// Its nodes know the PostgreSQL database at each of these ports.
    pub fn at_ports(self, ports: &[u16]) -> Launch {
        let hosts = Vec::from_iter(ports.iter().map(|port| format!("127.0.0.1:{port}")));
        let url = url::Url::parse(&self.database.location).unwrap();
        let url = format!(
            "postgres://{}@{}{}",
            url.username(),
            hosts.join(","),
            url.path()
        );
        self.env("REKNOCK_DATABASE", &url)
    }

    pub fn without_env(mut self, name: &str) -> Launch {
        self.env.retain(|(other, _)| other != name);
        self
    }

    /// The program with this launch's environment and no other, for any subcommand.
    pub fn command(&self) -> Command {
        let mut words = self
            .wrapper
            .iter()
            .map(OsStr::new)
            .chain([self.program.as_os_str()]);
        let mut command = Command::new(words.next().unwrap());
        command
            .args(words)
            .env_clear()
            .envs(self.env.iter().cloned())
            .current_dir(self.database.dir.path())
            .stdin(Stdio::null());
        command
    }

    /// Does not wait for it to listen.
    pub fn spawn(&self) -> Server {
        let log = NamedTempFile::new().unwrap();
        let output = || {
            std::fs::File::options()
                .append(true)
                .open(log.path())
                .unwrap()
        };
        let child = self
            .command()
            .arg("serve")
            .args(&self.args)
            .stdout(output())
            .stderr(output())
            .spawn()
            .unwrap();
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .build()
            .unwrap();
        Server {
            api: Api {
                http,
                url: String::new(),
                key: Some(ADMIN_KEY.into()),
            },
            launch: self.clone(),
            child,
            log,
        }
    }

    pub async fn start(&self) -> Server {
        self.start_within(PATIENCE).await
    }

    /// For a server that has much to do before it listens.
    pub async fn start_within(&self, patience: Duration) -> Server {
        let mut server = self.spawn();
        let url = eventually_within(patience, "the server to listen", async || {
            assert!(
                server.child.try_wait().unwrap().is_none(),
                "the server exited:\n{}",
                server.log()
            );
            let log = server.log();
            let rest = log.split_once("listening on ")?.1;
            Some(rest[..rest.find(['"', '\n'])?].to_owned())
        });
        server.api.url = url.await;
        server
    }

    /// Expects the server not to start, and returns what it printed.
    pub async fn refusal(&self) -> String {
        let mut server = self.spawn();
        assert!(!server.exit().await.success(), "{}", server.log());
        server.log()
    }
}

/// Killed when dropped. It prints its log if the test is failing.
pub struct Server {
    pub api: Api,
    pub launch: Launch,
    child: Child,
    log: NamedTempFile,
}

impl std::ops::Deref for Server {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Server {
    /// Standard output and standard error.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Sends a signal by name: `TERM`, `STOP`, `CONT`.
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{name} {}", self.pid())])
                .status()
                .unwrap()
                .success()
        );
    }

    pub async fn exit(&mut self) -> ExitStatus {
        eventually("the server to exit", async || {
            self.child.try_wait().unwrap()
        })
        .await
    }

    pub fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    /// Kills it and starts another on the same database, at a new address.
    pub async fn restart(&mut self) {
        self.kill();
        *self = self.launch.start().await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            eprintln!(
                "--- the end of the server's log\n{}",
                &log[log.floor_char_boundary(log.len().saturating_sub(4000))..]
            );
        }
    }
}

#[derive(Clone)]
pub struct Api {
    pub http: reqwest::Client,
    pub url: String,
    pub key: Option<String>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: http::HeaderMap,
    pub body: Bytes,
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// Expects success, and returns its `data`.
    #[track_caller]
    pub fn data(&self) -> Value {
        assert_eq!(
            (self.status, &self.json()["ok"]),
            (200, &Value::Bool(true)),
            "{}",
            self.text()
        );
        self.json()["data"].take()
    }

    /// Expects a failure with this status, whose message has `words` in it.
    #[track_caller]
    pub fn refused(&self, status: u16, words: &str) {
        assert_eq!(
            (self.status, &self.json()["ok"]),
            (status, &Value::Bool(false)),
            "{}",
            self.text()
        );
        assert!(
            self.json()["error"]["message"]
                .as_str()
                .unwrap()
                .contains(words),
            "{words:?} is not in {}",
            self.text()
        );
    }
}

impl Api {
    pub fn with_key(&self, key: Option<&str>) -> Api {
        Api {
            key: key.map(str::to_owned),
            ..self.clone()
        }
    }

    /// A path without a leading slash is under `/v1/`.
    pub fn request(&self, method: &str, path: &str) -> reqwest::RequestBuilder {
        let prefix = if path.starts_with('/') { "" } else { "/v1/" };
        let request = self.http.request(
            method.parse().unwrap(),
            format!("{}{prefix}{path}", self.url),
        );
        self.key
            .iter()
            .fold(request, reqwest::RequestBuilder::bearer_auth)
    }

    pub async fn send(&self, request: reqwest::RequestBuilder) -> reqwest::Result<Reply> {
        let response = request.send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Ok(Reply {
            status,
            headers,
            body: response.bytes().await?,
        })
    }

    pub async fn try_get(&self, path: &str) -> Reply {
        self.send(self.request("GET", path)).await.unwrap()
    }

    /// `body` is a JSON value, or text to send as it stands.
    pub async fn try_post(&self, path: &str, body: impl ToString) -> Reply {
        self.send(self.request("POST", path).body(body.to_string()))
            .await
            .unwrap()
    }

    pub async fn get(&self, path: &str) -> Value {
        self.try_get(path).await.data()
    }

    pub async fn post(&self, path: &str, body: impl ToString) -> Value {
        self.try_post(path, body).await.data()
    }

    /// A metric without labels, unless the node cannot answer now.
    pub async fn metric(&self, name: &str) -> Option<i64> {
        let page = self.try_get("/metrics").await.text();
        page.lines()
            .find_map(|line| line.strip_prefix(&format!("reknock_{name} "))?.parse().ok())
    }

    /// Waits until a GET's `data` passes `test`, and returns it.
    pub async fn get_when(&self, path: &str, test: impl Fn(&Value) -> bool) -> Value {
        eventually(path, async || Some(self.get(path).await).filter(&test)).await
    }

    /// Waits until a delivery is in `state`, and returns it.
    pub async fn delivery_in(&self, id: &Value, state: &str) -> Value {
        self.get_when(
            &format!("delivery/get/{}", id.as_str().unwrap()),
            |delivery| delivery["state"] == state,
        )
        .await
    }

    /// Every item of a list, page by page. `path` must have a query.
    pub async fn list_all(&self, path: &str) -> Vec<Value> {
        let (mut items, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = self.get(&format!("{path}&cursor={cursor}")).await;
            items.extend(page["items"].as_array().unwrap().iter().cloned());
            match page["next_cursor"].as_str() {
                Some(next) => cursor = next.to_owned(),
                None => return items,
            }
        }
    }
}
