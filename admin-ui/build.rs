//! Builds the web app with npm, on a copy under `OUT_DIR`, since a build may not write into its package.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use walkdir::WalkDir;

/// Names a folder that holds the app already built, so that no Node is needed.
const PREBUILT: &str = "STEPWELL_WEB_APP";
const LOCK: &str = "package-lock.json";
/// What Vite reads.
const SOURCES: [&str; 6] = ["package.json", LOCK, "tsconfig.json", "vite.config.ts", "index.html", "src"];

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    match env::var_os(PREBUILT).map_or_else(build, |folder| prebuilt(folder.into())) {
        Ok(folder) => println!("cargo::rustc-env=BUILT_WEB_APP={}", folder.display()),
        Err(error) => println!("cargo::error=cannot build the web app: {error}"),
    }
}

fn prebuilt(folder: PathBuf) -> Outcome<PathBuf> {
    println!("cargo::rerun-if-changed={}", folder.display());
    if !folder.is_absolute() || !folder.join("index.html").is_file() {
        return Err(format!("{PREBUILT} must be the absolute path of a folder that holds an index.html").into());
    }
    Ok(folder)
}

fn build() -> Outcome<PathBuf> {
    let copy = PathBuf::from(env::var("OUT_DIR")?);
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        replace(source, &copy)?;
    }
    let (lock, installed) = (fs::read(LOCK)?, copy.join("node_modules").join(".installed-from"));
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(&copy, &["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    npm(&copy, &["run", "build"])?;
    Ok(copy.join("dist"))
}

fn replace(source: &str, copy: &Path) -> Outcome {
    if copy.join(source).is_dir() {
        fs::remove_dir_all(copy.join(source))?;
    }
    for entry in WalkDir::new(source) {
        let entry = entry?;
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy.join(entry.path()))?;
        } else {
            fs::copy(entry.path(), copy.join(entry.path()))?;
        }
    }
    Ok(())
}

fn npm(folder: &Path, arguments: &[&str]) -> Outcome {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = (Command::new(program).args(arguments).current_dir(folder).stdout(std::io::stderr()).status())
        .map_err(|error| format!("npm does not run ({error}); install Node 20.19 or later, or set {PREBUILT}"))?;
    if !status.success() {
        return Err(format!("`npm {}` failed; `cargo build -vv` shows its output", arguments.join(" ")).into());
    }
    Ok(())
}
