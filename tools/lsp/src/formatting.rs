//! Formatting.

use lsp_types::{DocumentFormattingParams, TextEdit};
use reed_diag::TextRange;

use crate::names::ROOT;
use crate::workspace::Workspace;
use crate::{Answer, convert};

/// One edit, from the first difference to the last. A file with syntax errors gets none, as it shows them already.
pub(crate) fn format(workspace: &mut Workspace, params: DocumentFormattingParams) -> Answer<Vec<TextEdit>> {
    let documents = &workspace.documents;
    let document = documents.get(&documents.key(&params.text_document.uri)).ok_or("the file is not open")?;
    let Ok(new) = reed_syntax::format(ROOT, &document.file) else { return Ok(None) };
    let (mark, new) = (usize::from(document.marked), new.replace("\r\n", "\n"));
    let old = &document.file.text()[mark..];
    if old == new {
        return Ok(Some(Vec::new()));
    }
    let front = common_bytes(old.chars(), new.chars());
    let back = common_bytes(old[front..].chars().rev(), new[front..].chars().rev());
    let range = TextRange::new((mark + front) as u32, (mark + old.len() - back) as u32);
    let text = new[front..new.len() - back].replace('\n', if document.crlf { "\r\n" } else { "\n" });
    Ok(Some(vec![TextEdit::new(convert::range(&document.file, range), text)]))
}

fn common_bytes(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(same, _)| same.len_utf8()).sum()
}
