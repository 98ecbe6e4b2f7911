//! Enums whose variants are keywords of the text format.

/// Defines an enum with `ALL`, `name` and `from_name`.
#[macro_export]
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident $text:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$variant_meta])* $variant),* }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];

            #[inline]
            pub const fn name(self) -> &'static str {
                // A plain array would be built on the stack in every call.
                const NAMES: &[&str] = &[$($text),*];
                NAMES[self as usize]
            }

            pub fn from_name(name: &str) -> Option<$name> {
                match name {
                    $($text => Some($name::$variant),)*
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use keywords;
