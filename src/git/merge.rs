//! The baseline of a merge: what git merges by itself, so that only the resolution is left to review.

use super::program::{parse_id, run, succeed};
use super::{Id, Repo, unreadable};
use crate::error::Result;
use crate::text;
use gix::bstr::ByteSlice;

impl Repo {
    /// The tree that a commit with these parents starts from.
    pub fn baseline(&self, parents: &[Id]) -> Result<Id> {
        let Some((&first, others)) = parents.split_first() else { return Ok(self.empty_tree()) };
        let mut tree = self.commit(first)?.tree;
        let mut merged = first.to_string();
        let mut conflicts = Vec::new();
        for other in others.iter().map(Id::to_string) {
            let flags = ["--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories"];
            let output = run(self.git_writing(&["merge-tree"])?.args(flags).args([&merged, &other]))?;
            let listed = text::decode(&output.stdout);
            let mut fields = listed.split_terminator('\0');
            // git before 2.38 can't do this. All that the other side brings is then reviewed too.
            let Some(result) = fields.next().and_then(|id| parse_id(id).ok()) else { break };
            tree = result;
            conflicts.extend(fields.map(String::from));
            if others.len() > 1 {
                let who = ["-c", "user.name=adversary", "-c", "user.email=adversary"];
                let how = ["commit-tree", "--no-gpg-sign", "-m", "merge", "-p", &merged, "-p", &other];
                let made = succeed(self.git_writing(&who)?.args(how).arg(tree.to_string()))?;
                merged = text::decode(&made).trim().to_owned();
            }
        }
        conflicts.iter().try_fold(tree, |tree, path| self.relabel_conflicts(tree, path))
    }

    /// Rewrites a file's conflict markers. Markers that the user left in are then added lines.
    fn relabel_conflicts(&self, tree: Id, path: &str) -> Result<Id> {
        let Some(file) = self.find(tree, path)?.filter(|found| found.is_file()) else { return Ok(tree) };
        let mut relabelled = Vec::new();
        let mut inside = false;
        for line in self.read(file.id)?.lines_with_terminator() {
            let label = match line.get(..7) {
                Some(b"<<<<<<<") => "our side",
                Some(b"|||||||") if inside => "common ancestor",
                Some(b"=======") if inside => "their side",
                Some(b">>>>>>>") if inside => "end",
                _ => {
                    relabelled.extend(line);
                    continue;
                }
            };
            inside = label != "end";
            relabelled.extend(format!("[merge conflict: {label}]\n").bytes());
        }
        let blob = self.gix().write_blob(relabelled).map_err(unreadable)?.detach();
        self.with_file(tree, path, blob)
    }
}
