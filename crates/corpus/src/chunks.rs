use crate::{Document, Error};

/// Groups a stream of documents into chunks of about so many bytes, and at most so many documents.
/// It ends with the first error, which follows the documents before it.
pub fn chunks(
    documents: impl Iterator<Item = Result<Document, Error>>,
    most_bytes: usize,
    most_documents: usize,
) -> impl Iterator<Item = Result<Vec<Document>, Error>> {
    let mut remaining = Some(documents.peekable());
    std::iter::from_fn(move || {
        let documents = remaining.as_mut()?;
        let mut chunk = Vec::new();
        let mut bytes = 0;
        while bytes < most_bytes
            && chunk.len() < most_documents
            && let Some(Ok(document)) = documents.next_if(Result::is_ok)
        {
            bytes += document.text.len() + size_of::<Document>();
            chunk.push(document);
        }
        // Only the end or an error stops a chunk from starting.
        if chunk.is_empty() { remaining.take()?.next()?.err().map(Err) } else { Some(Ok(chunk)) }
    })
}
