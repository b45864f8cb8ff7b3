//! Users and files.

use super::*;

#[test]
fn a_user_picker_takes_only_enabled_users() {
    let picker = |kind, key| json!({"type": kind, "key": key, "properties": {"picker": "user"}});
    let form = form(json!([picker("textfield", "one"), picker("taglist", "many")]));
    assert_eq!(
        submit(&form, json!({"one": " Ann", "many": ["ann"]}), json!({})),
        Ok(json!({"one": "ann", "many": ["ann"]}))
    );
    let errors = submit(&form, json!({"one": "eve", "many": ["ann", "ANN"]}), json!({})).unwrap_err();
    assert!(errors.starts_with("one: expected an enabled user") && errors.ends_with("chosen twice"), "{errors}");
}

#[test]
fn a_file_picker_believes_only_ids_of_own_uploads_and_of_files_that_it_showed() {
    let picker = |accept| form(json!([{"type": "filepicker", "key": "bill", "accept": accept}]));
    let (form, file) = (picker("image/*, .pdf"), Office.upload(&"f1".into()).unwrap().to_value().to_json());
    assert_eq!(submit(&form, json!({"bill": [{"id": "f1", "name": "other"}]}), json!({})), Ok(json!({"bill": [file]})));
    assert!(submit(&picker("image/*"), json!({"bill": ["f1"]}), json!({})).unwrap_err().contains("takes only image/*"));
    assert!(submit(&form, json!({"bill": ["f1", "f1"]}), json!({})).unwrap_err().contains("at most 1"));
    let old = json!([{"id": "f0", "name": "a.pdf", "contentType": "application/pdf", "size": 1}]);
    assert_eq!(submit(&form, json!({"bill": ["f0"]}), json!({"bill": old})), Ok(json!({"bill": old})));
    assert_eq!(submit(&form, json!({"bill": null}), json!({"bill": old})), Ok(json!({})));
    assert_eq!(submit(&form, json!({"bill": []}), json!({"bill": old})), Ok(json!({"bill": []})));
    assert!(submit(&form, json!({"bill": old}), json!({"secret": old})).unwrap_err().contains("you have uploaded"));
}

#[test]
fn a_read_only_file_picker_takes_its_own_files_back_as_ids_and_no_others() {
    let form = form(json!([{"type": "filepicker", "key": "bill", "readonly": true}]));
    let old = json!([{"id": "f0", "name": "a.pdf", "contentType": "application/pdf", "size": 1}]);
    for same in [json!(["f0"]), json!("f0"), json!([{"id": "f0"}])] {
        assert_eq!(submit(&form, json!({"bill": same}), json!({"bill": old})), Ok(json!({})));
    }
    assert!(submit(&form, json!({"bill": ["f1"]}), json!({"bill": old})).unwrap_err().contains("read-only"));
}
