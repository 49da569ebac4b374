//! The programs that delete, overwrite and truncate files.

use std::path::{Path, PathBuf};

use crate::{
    Doubt, Look, Seen,
    harm::{Fate, Harm},
    options::Options,
    paths,
    unsaved::Target,
};

/// Takes the folder, and the words after the program's name.
type FileStep<'a> = fn(&Look<'a>, &Path, &[String], &mut Harm) -> Seen<()>;

const CURL_OUTPUT: (char, &str) = ('o', "--output");
const WGET_OUTPUT: (char, &str) = ('O', "--output-document");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Transfer {
    Copy,
    Move,
}

impl<'a> Look<'a> {
    pub(crate) fn file_step(name: &str, words: &[String]) -> Option<FileStep<'a>> {
        Some(match name {
            "rm" | "grm" => Self::remove,
            "rimraf" | "del-cli" | "unlink" | "shred" => |look, folder, words, harm| {
                let options = Options::read(words, "-f -g -u -z --force --glob --remove", "")?;
                look.delete(folder, &options.operands, true, harm)
            },
            "cp" => |look, folder, words, harm| look.transfer(folder, words, Transfer::Copy, harm),
            "install" => |look, folder, words, harm| {
                let options = Options::read(words, "-c -D -p -v", "-g -m -o --group --mode --owner")?;
                let operands: Vec<_> = options.operands.into_iter().map(String::from).collect();
                look.transfer(folder, &operands, Transfer::Copy, harm)
            },
            "mv" => |look, folder, words, harm| look.transfer(folder, words, Transfer::Move, harm),
            "ln" => Self::link,
            "tee" => Self::tee,
            "truncate" => |look, folder, words, harm| {
                let options = Options::read(words, "-c --no-create", "-s --size")?;
                look.overwrite_all(folder, &options.operands, harm)
            },
            "dd" => |look, folder, words, harm| {
                let outputs: Vec<_> = words.iter().filter_map(|word| word.strip_prefix("of=")).collect();
                look.overwrite_all(folder, &outputs, harm)
            },
            "curl" if output_of(words, CURL_OUTPUT).is_some() => {
                |look, folder, words, harm| look.download(folder, output_of(words, CURL_OUTPUT), harm)
            }
            "wget" if output_of(words, WGET_OUTPUT).is_some() => {
                |look, folder, words, harm| look.download(folder, output_of(words, WGET_OUTPUT), harm)
            }
            _ => return None,
        })
    }

    fn remove(&self, folder: &Path, words: &[String], harm: &mut Harm) -> Seen<()> {
        let options = Options::read(words, "-d -f -i -I -r -R -v --dir --force --recursive --verbose", "")?;
        self.delete(folder, &options.operands, options.has("-r -R --recursive"), harm)
    }

    fn delete(&self, folder: &Path, words: &[&str], takes_folders: bool, harm: &mut Harm) -> Seen<()> {
        let mut targets = Vec::new();
        for word in words {
            let Ok(found) = paths::expand(folder, word) else {
                harm.doubt();
                continue;
            };
            if paths::has_wildcard(word) && !self.earlier.borrow().has_left_alone(&paths::searched(folder, word)?) {
                harm.may_be_stale();
            }
            // With no match there is nothing to tell whether this is a place that can be vouched for.
            if found.is_empty() {
                targets.push(Target::among_many(paths::followed(&paths::absolute(folder, word)?)));
            }
            for path in found.iter().map(|path| paths::itself(path)).filter(|path| takes_folders || !path.is_dir()) {
                targets.push(Target { path, is_named: !paths::has_wildcard(word) });
            }
        }
        self.destroy(targets, harm)
    }

    pub(crate) fn overwrite(&self, path: &Path, harm: &mut Harm) -> Seen<()> {
        self.replace(&paths::followed(path), harm)
    }

    fn overwrite_all(&self, folder: &Path, words: &[&str], harm: &mut Harm) -> Seen<()> {
        for word in words.iter().filter(|word| **word != "/dev/null") {
            paths::expand(folder, word)?.iter().try_for_each(|path| self.overwrite(path, harm))?;
        }
        Ok(())
    }

    /// What else the request does is not for a look to say.
    fn download(&self, folder: &Path, output: Option<&str>, harm: &mut Harm) -> Seen<()> {
        harm.doubt();
        self.overwrite_all(folder, output.as_slice(), harm)
    }

    fn replace(&self, path: &Path, harm: &mut Harm) -> Seen<()> {
        if path.is_dir() {
            return Err(Doubt);
        }
        harm.fate = Fate::Overwritten;
        self.destroy(vec![Target { path: path.into(), is_named: true }], harm)?;
        self.earlier.borrow_mut().note_writing(path);
        Ok(())
    }

    pub(crate) fn append(&self, path: &Path, harm: &mut Harm) {
        let path = paths::followed(path);
        if crate::Repository::around(&path).is_none() {
            harm.doubt();
        }
        self.earlier.borrow_mut().note_writing(&path);
    }

    fn tee(&self, folder: &Path, words: &[String], harm: &mut Harm) -> Seen<()> {
        let options = Options::read(words, "-a -i --append", "")?;
        if !options.has("-a --append") {
            return self.overwrite_all(folder, &options.operands, harm);
        }
        for word in options.operands {
            self.append(&paths::one(folder, word)?, harm);
        }
        Ok(())
    }

    /// A new link changes where later paths lead, so it always ends in doubt.
    fn link(&self, folder: &Path, words: &[String], harm: &mut Harm) -> Seen<()> {
        let options = Options::read(words, "-f -n -r -s -v --force --symbolic", "")?;
        if let ([_, name], true) = (options.operands.as_slice(), options.has("-f --force")) {
            self.replace(&paths::itself(&paths::one(folder, name)?), harm)?;
        }
        Err(Doubt)
    }

    fn transfer(&self, folder: &Path, words: &[String], transfer: Transfer, harm: &mut Harm) -> Seen<()> {
        let switches = "-a -f -n -p -r -R -v --archive --force --no-clobber --recursive --verbose";
        let options = Options::read(words, switches, "-t --target-directory")?;
        let mut operands = options.operands.clone();
        let destination = options.value("-t --target-directory").or_else(|| operands.pop()).ok_or(Doubt)?;
        let destination = paths::one(folder, destination)?;
        if options.has("-n --no-clobber") {
            return Err(Doubt);
        }
        for word in operands {
            for source in paths::expand(folder, word)? {
                // `cp -r from/. to` copies what is in the folder.
                let is_into = destination.is_dir() && !word.ends_with("/.") && word != ".";
                let to = if is_into { destination.join(source.file_name().ok_or(Doubt)?) } else { destination.clone() };
                self.transfer_one(&source, &to, transfer, harm)?;
            }
        }
        Ok(())
    }

    fn transfer_one(&self, from: &Path, to: &Path, transfer: Transfer, harm: &mut Harm) -> Seen<()> {
        let resolve = if transfer == Transfer::Move { paths::itself } else { paths::followed };
        let from = resolve(from);
        let to = resolve(to);
        harm.fate = Fate::Overwritten;
        let replaced = if from.is_dir() {
            let inside = self.beneath(&from, harm)?.files;
            let counterpart = |file: &PathBuf| Some(paths::followed(&to.join(file.strip_prefix(&from).ok()?)));
            inside.iter().filter_map(counterpart).filter(|file| file.is_file()).map(Target::among_many).collect()
        } else if !from.exists() && self.earlier.borrow().has_read(&to) {
            // `jq … a > b && mv b a` edits a file.
            Vec::new()
        } else {
            vec![Target { path: to.clone(), is_named: true }]
        };
        self.destroy(replaced, harm)?;
        if crate::Repository::around(&to).is_none() {
            harm.doubt();
        }
        let mut earlier = self.earlier.borrow_mut();
        earlier.note_copy(&from, &to);
        if transfer == Transfer::Move {
            earlier.note_writing(&from);
        }
        Ok(())
    }
}

/// The file that a download is told to write, by an option's letter or its long name.
fn output_of<'a>(words: &'a [String], (letter, long): (char, &str)) -> Option<&'a str> {
    let is_short = |option: &str| option.starts_with('-') && !option.starts_with("--") && option.ends_with(letter);
    let pair = words.windows(2).find(|pair| (pair[0] == long || is_short(&pair[0])) && pair[1] != "-")?;
    Some(&pair[1])
}
