//! Pointer authentication.

use hone_edit::{Function, require};
use hone_ir::{Flags, Inst, Intrinsic, Type, Value};

/// A check of the signature that was just made cannot fail.
///
/// ```llvm
/// ptrauth.auth(ptrauth.sign(%p, K, %d), K, %d)           =>  %p
/// ptrauth.auth(ptrauth.resign(%p, J, %c, K, %d), K, %d)  =>  ptrauth.auth(%p, J, %c)
/// ```
pub(crate) fn combine(f: &mut Function, call: Inst) -> Option<Value> {
    use Intrinsic::{PtrauthAuth, PtrauthResign, PtrauthSign};
    require(matches!(f.body.intrinsic(call)?, PtrauthAuth | PtrauthResign) && !f.body.has_bundles(call))?;
    let &[signed, key, discriminator, ref new @ ..] = f.body.call_args(call) else { return None };
    require(matches!(f.body.intrinsic(signed)?, PtrauthSign | PtrauthResign) && !f.body.has_bundles(signed))?;
    let (&pointer, old) = f.body.call_args(signed).strip_suffix(&[key, discriminator])?.split_first()?;
    let intrinsic = match (old.is_empty(), new.is_empty()) {
        (true, true) => None,
        // Signing a value from afar would hand out a signature for whatever was put in its place on the way.
        (true, false) => return None,
        (false, true) => Some(PtrauthAuth),
        (false, false) => Some(PtrauthResign),
    };
    let args = [&[pointer], old, new].concat();
    let result =
        intrinsic.map_or(pointer, |intrinsic| f.before(call).intrinsic(intrinsic, Type::I64, Flags::NONE, &args));
    f.body.replace(call, result);
    // The new call makes the check that the inner one made, if that is done as surely.
    let is_repeated =
        |&inner: &Inst| !f.body.has_uses(inner) && result.as_inst().is_some_and(|new| f.body.next(inner) == Some(new));
    if let Some(inner) = signed.as_inst().filter(is_repeated) {
        f.erase(inner);
    }
    Some(call.into())
}
