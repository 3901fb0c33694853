//! Decodes a table's text, or declines to guess.
//!
//! Legacy encodings carry no label, and a table has few words to tell them by. The detector alone takes a handful of
//! Chinese characters for Korean or Japanese, and the reverse, so its guess is checked against what the text says.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{EUC_KR, Encoding, GBK, UTF_8, WINDOWS_1252};

/// The syllables that make up most Korean text. Chinese read as Korean has all 2,350 about equally often.
const COMMON_HANGUL: &str = "\
    가각간갈감갑강개객거건걸검것게겨격견결경계고곡곤골공과관광괴교구국군굴궁권귀규그극근글금급기긴길김까꽃나난날남\
    내냉너네녀년노논농뇌누눈느는늑늘능니님다단달담당대더던데도독돌동되된두둔드든들등디따때또라락란람랑래랜랙략량러\
    럼레력련령로록론롤료룡루류르른를름리린림립링마막만많말망매맹머먹메면멸명모목몬몸못무문물미민바박반받발밤방배백\
    버번벌범법베벽변별병보복본볼봉부북분불브블비빙빛빠사산살삼상새색생서석선설섬성세소속손솔송쇄수숙순술쉬스습승시\
    식신실심아악안않알암압앙애야약양어언얼엄업없었에엘여역연열염였영예오온올와완왕외요용우운울움웅원월위유육으은을\
    음응의이인일임입있자작잔장재저적전절점접정제조족존종좀좌주죽준중즈즉증지직진질집징차착참창채처천철청체초총최추\
    축출충취측치친침카칼캐커코쿠크클큰키킬타탄탈탑태택터테템토통투트특티파판패퍼페편평포폭표풍프플피필하학한할함합\
    항해했행향허헌험혈현협형호혹혼화확환활황회획효후훈휘흑흡희히힐힘";

/// The text, if it is surely UTF-8, UTF-16 with a byte order mark, GBK or Windows-1252.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    if let Some((encoding, mark_length)) = Encoding::for_bom(bytes) {
        return read_as(encoding, &bytes[mark_length..]);
    }
    read_as(UTF_8, bytes).or_else(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        let guess = detector.guess(None, Utf8Detection::Deny);
        western(bytes, guess).or_else(|| chinese(bytes, guess))
    })
}

fn read_as<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    encoding.decode_without_bom_handling_and_without_replacement(bytes)
}

fn western<'a>(bytes: &'a [u8], guess: &'static Encoding) -> Option<Cow<'a, str>> {
    // Accented letters come among plain ones, while other scripts make whole words.
    let is_foreign =
        |word: &[u8]| word.len() > 1 && 3 * word.iter().filter(|byte| byte.is_ascii()).count() < word.len();
    let has_foreign_words = bytes.split(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()).any(is_foreign);
    read_as(WINDOWS_1252, bytes).filter(|text| !has_foreign_words && read_as(guess, bytes).as_ref() == Some(text))
}

fn chinese<'a>(bytes: &'a [u8], guess: &'static Encoding) -> Option<Cow<'a, str>> {
    let text = read_as(GBK, bytes).filter(|_| [GBK, EUC_KR].contains(&guess))?;
    let is_korean = read_as(EUC_KR, bytes).is_some_and(|text| is_mostly(&text, |c| COMMON_HANGUL.contains(c)));
    // EUC-JP has its kana where GBK has.
    let is_japanese = text.contains(|c| matches!(c, 'ぁ'..='ヶ'));
    (!is_korean && !is_japanese && is_mostly(&text, is_everyday_chinese)).then_some(text)
}

/// Whether a character is among the 3,755 that GB 2312 ranks as frequent.
fn is_everyday_chinese(c: char) -> bool {
    matches!(*GBK.encode(c.encode_utf8(&mut [0; 4])).0, [0xB0..=0xD7, 0xA1..=0xFE])
}

/// Whether two in three of the first letters outside ASCII pass a test.
fn is_mostly(text: &str, test: impl Fn(char) -> bool) -> bool {
    const SAMPLE_LETTERS: usize = 1_000;
    let letters = text.chars().filter(|c| !c.is_ascii() && c.is_alphabetic()).take(SAMPLE_LETTERS);
    let (passed, all) = letters.fold((0, 0), |(passed, all), c| (passed + usize::from(test(c)), all + 1));
    all > 0 && 3 * passed >= 2 * all
}
