//! Opening databases that are not ours to open.

use hub::{Clock, Hub, OpenError, Settings};

fn open(folder: &tempfile::TempDir) -> Result<Hub, OpenError> {
    let settings = Settings::read(&settings::File::default()).expect("the defaults");
    Hub::open(folder.path(), settings, Clock::system())
}

#[test]
fn a_database_from_a_later_release_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    drop(open(&folder).unwrap());
    drop(open(&folder).unwrap());
    let database = rusqlite::Connection::open(folder.path().join("hub.db")).unwrap();
    database.execute("INSERT INTO migrations SELECT MAX(number) + 1 FROM migrations", []).unwrap();
    assert!(matches!(open(&folder), Err(OpenError::Newer { .. })));
}

#[test]
fn a_file_that_is_no_database_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (path, contents) = (folder.path().join("hub.db"), "a shopping list\n".repeat(100));
    std::fs::write(&path, &contents).unwrap();
    assert!(matches!(open(&folder), Err(OpenError::Database(_))));
    assert_eq!(std::fs::read_to_string(path).unwrap(), contents);
}
