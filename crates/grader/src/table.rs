//! Looks words up in the tables, which write a list of words as one string with spaces in it.

use std::collections::BTreeMap;

pub fn listed(list: &str, word: &str) -> bool {
    let has_entry = || list.as_bytes().split(|&byte| byte == b' ').any(|entry| entry == word.as_bytes());
    !word.is_empty() && list.contains(word) && has_entry()
}

/// A table's rows by each of the words in their lists, for a table that is too long to read for every program.
pub struct Index<T>(BTreeMap<&'static str, Vec<T>>);

impl<T: Copy> FromIterator<(&'static str, T)> for Index<T> {
    fn from_iter<I: IntoIterator<Item = (&'static str, T)>>(rows: I) -> Self {
        let mut index = BTreeMap::<_, Vec<_>>::new();
        for (list, row) in rows {
            list.split_ascii_whitespace().for_each(|word| index.entry(word).or_default().push(row));
        }
        Self(index)
    }
}

impl<T> Index<T> {
    /// The rows that list `word`, in the table's order.
    pub fn rows(&self, word: &str) -> &[T] {
        self.0.get(word).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.contains_key(word)
    }
}
