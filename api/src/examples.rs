//! The embedded examples, which the demo deploys and the studio offers as templates.

use stepwell_model::Resource;

/// Each folder's name, with its models, forms and scenarios. A model named after its folder comes first.
pub(crate) fn all() -> Vec<(&'static str, Vec<Resource>)> {
    let mut examples = Vec::new();
    for folder in stepwell_examples::FOLDERS.dirs() {
        let key = folder.path().to_str().unwrap_or_default();
        let files = folder.files().filter_map(|file| Some((file.path().file_name()?.to_str()?, file.contents_utf8()?)));
        let mut files: Vec<_> = files.map(|(name, content)| Resource::new(name, content)).collect();
        files.sort_by_key(|file| (file.name.split('.').next() != Some(key), file.name.clone()));
        examples.push((key, files));
    }
    examples.sort_by_key(|(key, _)| *key);
    examples
}
