//! Scratch PostgreSQL clusters.

use std::hash::{BuildHasher, RandomState};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::eventually;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub async fn connect(url: &str) -> tokio_postgres::Client {
    let (client, connection) = tokio_postgres::connect(url, tokio_postgres::NoTls)
        .await
        .unwrap();
    tokio::spawn(connection);
    client
}

pub fn postgres_binaries() -> PathBuf {
    let on_path =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
    let mut debian: Vec<_> = std::fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path().join("bin"))
        .collect();
    debian.sort();
    let found = debian
        .into_iter()
        .rev()
        .chain(on_path)
        .find(|dir| dir.join("initdb").exists());
    found.expect(
        "PostgreSQL's server is not installed: run scripts/test, or set REKNOCK_TEST_POSTGRES",
    )
}

/// A free port below those that the system hands out, so that it stays free while its server is
/// down.
pub fn lasting_port() -> u16 {
    let random = || 10_000 + (RandomState::new().hash_one(()) % 20_000) as u16;
    let is_free = |port: &u16| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok();
    std::iter::repeat_with(random)
        .take(100)
        .find(is_free)
        .expect("no free port")
}

/// A cluster on a free port. It is stopped and removed when dropped, or when this process dies.
pub struct Cluster {
    pub port: u16,
    /// Belongs to the user that the server runs as.
    pub dir: PathBuf,
    as_root: bool,
    janitor: Option<Child>,
}

impl Cluster {
    /// `files` are put in the data directory first; one named `extra.conf` adds settings.
    pub fn start(files: &[(&str, &str)]) -> Cluster {
        let cluster = Cluster::without_data();
        let arguments = "-D data -U postgres -A trust -E UTF8 --no-locale --no-sync";
        cluster.run("initdb", &Vec::from_iter(arguments.split(' ')));
        cluster.configure_and_start(files);
        cluster
    }

    /// A copy that streams this cluster's changes.
    pub fn start_standby(&self) -> Cluster {
        let standby = Cluster::without_data();
        let arguments = ["-D", "data", "-R", "-c", "fast", "-N", "-d", &self.url()];
        standby.run("pg_basebackup", &arguments);
        standby.configure_and_start(&[]);
        standby
    }

    /// One that each commit waits for.
    pub async fn start_synchronous_standby(&self) -> Cluster {
        let standby = self.start_standby();
        self.require_standby("*").await;
        self.await_row("SELECT FROM pg_stat_replication WHERE sync_state = 'sync'")
            .await;
        standby
    }

    pub async fn require_standby(&self, names: &str) {
        let admin = connect(&self.url()).await;
        let setting = format!("ALTER SYSTEM SET synchronous_standby_names = '{names}'");
        for sql in [&setting, "SELECT pg_reload_conf()"] {
            admin.batch_execute(sql).await.unwrap();
        }
    }

    pub async fn await_row(&self, sql: &str) {
        let admin = connect(&self.url()).await;
        eventually(sql, async || admin.query(sql, &[]).await.unwrap().pop()).await;
    }

    fn without_data() -> Cluster {
        let dir = tempfile::Builder::new()
            .prefix("reknock-postgres")
            .tempdir()
            .unwrap()
            .keep();
        let as_root = dir.metadata().unwrap().uid() == 0;
        let mut cluster = Cluster {
            port: lasting_port(),
            dir,
            as_root,
            janitor: None,
        };
        cluster.own(&cluster.dir);
        let clean_up = r#"read -r _; "$0" stop -s -D "$1/data" -m immediate; rm -rf "$1""#;
        let mut janitor = cluster.command("sh");
        janitor
            .args(["-c", clean_up])
            .arg(postgres_binaries().join("pg_ctl"))
            .arg(&cluster.dir)
            .process_group(0);
        cluster.janitor = Some(
            janitor
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        cluster
    }

    fn configure_and_start(&self, files: &[(&str, &str)]) {
        let settings = format!(
            "port = {}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n\
             max_connections = 300\n\
             include_if_exists = 'extra.conf'\n",
            self.port
        );
        for (name, text) in [("postgresql.conf", settings.as_str())].iter().chain(files) {
            self.write(&format!("data/{name}"), text);
        }
        self.resume();
    }

    fn own(&self, path: &Path) {
        if self.as_root {
            chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
    }

    /// Writes a file under `dir` that only the server's user can read.
    pub fn write(&self, name: &str, text: &str) {
        let path = self.dir.join(name);
        std::fs::write(&path, text).unwrap();
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o600)).unwrap();
        self.own(&path);
    }

    /// A command that runs in `dir`, as the server's user.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.dir);
        if self.as_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    /// Runs one of PostgreSQL's programs, and expects it to succeed.
    pub fn run(&self, program: &str, args: &[&str]) {
        let output = self
            .command(postgres_binaries().join(program))
            .args(args)
            .output()
            .unwrap();
        let log = std::fs::read_to_string(self.dir.join("log")).unwrap_or_default();
        assert!(
            output.status.success(),
            "{program} failed: {}\n{log}",
            String::from_utf8_lossy(&output.stderr)
        );
    }

    pub fn url(&self) -> String {
        format!("postgres://postgres@127.0.0.1:{}/postgres", self.port)
    }

    /// Stops it as a crash would.
    pub fn crash(&self) {
        self.run("pg_ctl", &["stop", "-w", "-D", "data", "-m", "immediate"]);
    }

    pub fn promote(&self) {
        self.run("pg_ctl", &["promote", "-w", "-D", "data"]);
    }

    pub fn resume(&self) {
        self.run("pg_ctl", &["start", "-w", "-D", "data", "-l", "log"]);
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes its standard input, which is its cue.
        self.janitor.take().map(|mut janitor| janitor.wait());
    }
}
