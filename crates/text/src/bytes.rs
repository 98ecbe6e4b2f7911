//! Searching text sixteen bytes at a time.

/// How many bytes come before the first at which `stops` holds. For the compiler to use vector instructions, `stops`
/// must be made of comparisons joined by `|` and `&`.
#[inline(always)]
pub fn len_until(text: &[u8], stops: impl Fn(u8) -> bool) -> usize {
    let (chunks, tail) = text.as_chunks::<16>();
    for (index, chunk) in chunks.iter().enumerate() {
        let mut marks = [0; 16];
        for (mark, &byte) in marks.iter_mut().zip(chunk) {
            *mark = if stops(byte) { u8::MAX } else { 0 };
        }
        let marks = u128::from_le_bytes(marks);
        if marks != 0 {
            return index * 16 + marks.trailing_zeros() as usize / 8;
        }
    }
    chunks.len() * 16 + tail.iter().take_while(|&&byte| !stops(byte)).count()
}

/// Whether a name needs no quotes for this byte, in a form that suits [`len_until`].
#[inline(always)]
pub fn is_plain_in_name(byte: u8) -> bool {
    let is_letter = (byte | b' ').wrapping_sub(b'a') < 26;
    let is_digit = byte.wrapping_sub(b'0') < 10;
    is_letter | is_digit | (byte == b'-') | (byte == b'.') | (byte == b'_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_first_stop_at_every_place() {
        for len in 0..50 {
            let mut text = vec![b'a'; len];
            assert_eq!(len_until(&text, |byte| byte == b'"'), len);
            for place in (0..len).rev() {
                text[place] = b'"';
                assert_eq!(len_until(&text, |byte| byte == b'"'), place);
            }
        }
    }
}
