/// Ends a stream with its first error, and asks it for nothing more.
pub fn until_error<T, E>(
    results: impl Iterator<Item = Result<T, E>>,
) -> impl Iterator<Item = Result<T, E>> {
    let mut remaining = Some(results);
    std::iter::from_fn(move || {
        let result = remaining.as_mut()?.next();
        if !matches!(result, Some(Ok(_))) {
            remaining = None;
        }
        result
    })
}
