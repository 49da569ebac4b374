//! The block in which the Node slopdeck exported its hook token from `.zshrc`.

const OPENING: &[u8] = b"# >>> slopdeck hook token >>>";
const CLOSING: &[u8] = b"# <<< slopdeck hook token <<<";

/// The profile less every whole block, or `None` if it has none. It works on bytes, as a profile may be in any
/// encoding, and an opening line that is never closed takes nothing with it.
pub fn without_block(profile: &[u8]) -> Option<Vec<u8>> {
    let mut kept = Vec::new();
    let mut opened_at = None;
    for line in profile.split_inclusive(|&byte| byte == b'\n') {
        let start = kept.len();
        kept.extend_from_slice(line);
        match line.trim_ascii() {
            OPENING => opened_at = Some(start),
            CLOSING => kept.truncate(opened_at.take().unwrap_or(kept.len())),
            _ => {}
        }
    }
    (kept != profile).then_some(kept)
}

#[cfg(test)]
mod tests {
    use super::without_block;

    const BLOCK: &str = "# >>> slopdeck hook token >>>\nexport SLOPDECK_HOOK_TOKEN=x\n# <<< slopdeck hook token <<<\n";

    #[test]
    fn takes_out_every_block_and_nothing_else() {
        let profile =
            [b"caf\xe9\n", BLOCK.as_bytes(), b"b\r\n", BLOCK.replace('\n', " \r\n").as_bytes(), b"c"].concat();
        assert_eq!(without_block(&profile).unwrap(), b"caf\xe9\nb\r\nc");
    }

    #[test]
    fn an_unclosed_block_costs_no_line() {
        let stray = "# >>> slopdeck hook token >>>\nalias ll='ls -l'\n";
        assert_eq!(without_block(stray.as_bytes()), None);
        assert_eq!(without_block(format!("{stray}{BLOCK}").as_bytes()).unwrap(), stray.as_bytes());
    }
}
