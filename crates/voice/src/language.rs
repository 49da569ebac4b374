//! The user's language, and the script that their Chinese is written in.

/// Languages with the names that Claude Code's `language` setting may give them.
const NAMED: [(&str, &[&str]); 20] = [
    ("cs", &["czech", "čeština"]),
    ("da", &["danish", "dansk"]),
    ("de", &["german", "deutsch"]),
    ("el", &["greek", "ελληνικά"]),
    ("en", &["english"]),
    ("es", &["spanish", "español"]),
    ("fr", &["french", "français"]),
    ("hi", &["hindi", "हिन्दी"]),
    ("id", &["indonesia"]),
    ("it", &["italian"]),
    ("ja", &["japanese", "日本語"]),
    ("ko", &["korean", "한국어"]),
    ("nl", &["dutch", "nederlands"]),
    ("no", &["norwegian", "norsk"]),
    ("pl", &["polish", "polski"]),
    ("pt", &["portugu"]),
    ("ru", &["russian", "русский"]),
    ("sv", &["swedish", "svenska"]),
    ("tr", &["turkish", "türkçe"]),
    ("uk", &["ukrainian", "українська"]),
];
const CHINESE: [&str; 8] = ["chinese", "mandarin", "中文", "汉语", "漢語", "普通话", "國語", "華語"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    Simplified,
    Taiwan,
    HongKong,
}

impl Script {
    /// Whisper writes either script as it pleases, and at times both, so text goes through Simplified first.
    pub fn write(self, text: &str) -> String {
        let simplified = hanconv::tw2s(text);
        match self {
            Self::Simplified => simplified,
            Self::Taiwan => hanconv::s2tw(simplified),
            Self::HongKong => hanconv::s2hk(simplified),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Language {
    /// Whisper's code, or the name as it was written if we know no code for it.
    pub code: String,
    pub script: Option<Script>,
}

impl Language {
    /// Reads a locale (`zh_TW.UTF-8`, `zh-Hant`) or a name (`Traditional Chinese`). The C locale is no language.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let parts: Vec<&str> = text.split(['-', '_', '.', '@', ' ']).collect();
        let named = |names: &[&str]| names.iter().any(|name| text.contains(name));
        let tagged = |tags: &[&str]| parts.iter().any(|part| tags.contains(part));
        let code = match NAMED.iter().find(|(_, names)| named(names)) {
            _ if named(&CHINESE) => "zh",
            Some((code, _)) => code,
            None => match parts[0] {
                "" | "c" | "posix" | "auto" => return None,
                "nb" => "no",
                code => code,
            },
        };
        let script = match code {
            "zh" | "yue" if tagged(&["hans"]) || named(&["simplified", "简"]) => Some(Script::Simplified),
            "zh" | "yue" if tagged(&["hk", "mo"]) || named(&["hong kong", "香港"]) => Some(Script::HongKong),
            "zh" | "yue" if tagged(&["tw", "hant"]) || named(&["traditional", "taiwan", "繁", "正體", "語"]) => {
                Some(Script::Taiwan)
            }
            "zh" | "yue" if tagged(&["cn", "sg"]) => Some(Script::Simplified),
            _ => None,
        };
        Some(Self { code: code.to_owned(), script })
    }
}

/// Joins what was heard in turn. Chinese and Japanese put no space between sentences.
pub fn join(text: &mut String, more: &str) {
    let wide = |c: Option<char>| c.is_none_or(|c| matches!(c, '\u{3000}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}'));
    if !wide(text.chars().next_back()) && !wide(more.chars().next()) {
        text.push(' ');
    }
    text.push_str(more);
}

/// Whisper often follows Chinese with Latin punctuation.
pub fn widen_punctuation(text: &str) -> String {
    let before = std::iter::once(' ').chain(text.chars());
    let widen = |(before, c)| match (before, c) {
        ('\u{4e00}'..='\u{9fff}', ',') => '，',
        ('\u{4e00}'..='\u{9fff}', '?') => '？',
        ('\u{4e00}'..='\u{9fff}', '!') => '！',
        _ => c,
    };
    before.zip(text.chars()).map(widen).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locales_and_names_give_a_code_and_a_script() {
        for (text, code, script) in [
            ("zh_TW.UTF-8", "zh", Some(Script::Taiwan)),
            ("zh-Hans-HK", "zh", Some(Script::Simplified)),
            ("zh-Hant-HK", "zh", Some(Script::HongKong)),
            ("Traditional Chinese", "zh", Some(Script::Taiwan)),
            ("简体中文", "zh", Some(Script::Simplified)),
            ("chinese", "zh", None),
            (" Japanese ", "ja", None),
            ("en-HK", "en", None),
            ("nb_NO", "no", None),
        ] {
            assert_eq!(Language::parse(text), Some(Language { code: code.into(), script }), "{text}");
        }
        assert_eq!(Language::parse("C.UTF-8"), None);
    }

    #[test]
    fn mixed_chinese_comes_out_in_one_script() {
        assert_eq!(Script::Simplified.write("請帮我寫 test"), "请帮我写 test");
        assert_eq!(Script::Taiwan.write("請帮我写测试，然後剪头发"), "請幫我寫測試，然後剪頭髮");
    }

    #[test]
    fn parts_are_joined_as_their_language_is_written() {
        let joined = |parts: &[&str]| {
            parts.iter().fold(String::new(), |mut text, more| {
                join(&mut text, more);
                text
            })
        };
        assert_eq!(joined(&["Run it.", "", "Then stop."]), "Run it. Then stop.");
        assert_eq!(joined(&["你好。", "谢谢。"]), "你好。谢谢。");
        assert_eq!(widen_punctuation("你好,run a, b?"), "你好，run a, b?");
    }
}
