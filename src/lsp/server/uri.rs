//! Documents' names. Editors differ in which characters they escape, so a URI is kept and sent back as it came.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Uri(String);

impl Uri {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The path is absolute.
    pub fn of_file(path: &Path) -> Self {
        Self(format!("file://{}", percent_encode(&platform::spelling(path), ESCAPED)))
    }

    /// `None` for a document that is no file, such as `untitled:1`.
    pub fn file(&self) -> Option<PathBuf> {
        let (_, rest) = self.0.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
        let (host, path) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find('/')?),
            None => ("", rest),
        };
        let host = Some(host).filter(|host| !host.is_empty() && !host.eq_ignore_ascii_case("localhost"));
        platform::path(host, percent_decode_str(path).collect()).filter(|path| path.is_absolute())
    }
}

#[cfg(unix)]
mod platform {
    use std::ffi::OsString;
    use std::os::unix::ffi::{OsStrExt, OsStringExt};
    use std::path::{Path, PathBuf};

    pub fn spelling(path: &Path) -> Vec<u8> {
        path.as_os_str().as_bytes().to_vec()
    }

    pub fn path(host: Option<&str>, bytes: Vec<u8>) -> Option<PathBuf> {
        host.is_none().then(|| OsString::from_vec(bytes).into())
    }
}

/// `C:\a` is `file:///C:/a`, and `\\host\a` is `file://host/a`.
#[cfg(not(unix))]
mod platform {
    use std::path::{Path, PathBuf};

    pub fn spelling(path: &Path) -> Vec<u8> {
        let text = path.to_string_lossy().replace('\\', "/");
        // A canonical path begins with `\\?\`.
        let text = text.replacen("//?/UNC/", "//", 1).replacen("//?/", "", 1);
        text.strip_prefix("//").map_or_else(|| format!("/{text}"), String::from).into_bytes()
    }

    pub fn path(host: Option<&str>, bytes: Vec<u8>) -> Option<PathBuf> {
        let text = String::from_utf8(bytes).ok()?;
        let text = host.map_or_else(|| text.trim_start_matches('/').to_owned(), |host| format!("//{host}{text}"));
        Some(text.replace('/', "\\").into())
    }
}
