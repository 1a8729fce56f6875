//! Runs the project in the working directory with a web build of Godot, in headless Chromium. Its output and its
//! exit status become this process's. The page is served on loopback only.

use std::env;
use std::io::Cursor;
use std::path::{Component, Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use serde_json::json;
use tiny_http::{Header, Response, Server};

use crate::addon::FOLDER;
use crate::files::{self, Scratch};
use crate::process::Caps;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --disable-background-timer-throttling";
/// Threads need the page to be isolated.
const HEADERS: [(&str, &str); 2] =
    [("Cross-Origin-Opener-Policy", "same-origin"), ("Cross-Origin-Embedder-Policy", "require-corp")];
const POLL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Options {
    /// The folder of the export template
    template: PathBuf,
    /// From the addon's folder
    library: String,
    /// Godot's
    #[arg(last = true)]
    arguments: Vec<String>,
}

pub fn run(options: &Options) -> Result<bool> {
    let project = env::current_dir()?;
    let library = project.join(FOLDER).join(&options.library);
    let mut paths = files::walk(&project);
    paths.retain(|path| path.parent() != library.parent());
    let job = json!({
        "arguments": options.arguments,
        "files": Vec::from_iter(paths.iter().map(|path| files::relative(path, &project))),
        "libraries": Vec::from_iter(library.is_file().then(|| files::name(&library))),
    });
    let page = include_str!("page.html").replace("$JOB", &job.to_string());

    let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
    let profile = Scratch::elsewhere()?;
    let mut command = Caps::wall(f64::INFINITY).command("chromium");
    command.args(FLAGS.split_whitespace()).arg(format!("--user-data-dir={}", profile.path().display()));
    command.args(is_root()?.then_some("--no-sandbox")).arg(format!("http://{}/", server.server_addr()));
    let mut chromium = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    loop {
        let Some(mut request) = server.recv_timeout(POLL)? else {
            ensure!(chromium.try_wait()?.is_none(), "Chromium has quit");
            continue;
        };
        let mut body = String::new();
        request.as_reader().read_to_string(&mut body)?;
        let response = match &request.url()[1..] {
            "" => reply(page.clone().into(), "text/html"),
            "print" => {
                print!("{body}");
                reply(Vec::new(), "text/plain")
            }
            "exit" => {
                chromium.kill()?;
                chromium.wait()?;
                return Ok(body == "0");
            }
            path if path == files::name(&library) => serve(library.parent().unwrap_or(&project), path),
            path => match path.strip_prefix("project/") {
                Some(path) => serve(&project, path),
                None => serve(&options.template, path),
            },
        };
        request.respond(response)?;
    }
}

/// Chromium's sandbox refuses to start for root.
fn is_root() -> Result<bool> {
    Ok(std::process::Command::new("id").arg("-u").output()?.stdout.trim_ascii() == b"0")
}

fn serve(folder: &Path, path: &str) -> Response<Cursor<Vec<u8>>> {
    let is_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    match is_inside.then(|| files::read(&folder.join(path))) {
        Some(Ok(bytes)) => {
            reply(bytes, if path.ends_with(".js") { "text/javascript" } else { "application/wasm" })
        }
        _ => reply(Vec::new(), "text/plain").with_status_code(404),
    }
}

fn reply(bytes: Vec<u8>, kind: &str) -> Response<Cursor<Vec<u8>>> {
    let headers = HEADERS.into_iter().chain([("Content-Type", kind)]);
    let headers = headers.filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    headers.fold(Response::from_data(bytes), Response::with_header)
}
