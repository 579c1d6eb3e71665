//! The client's methods, one for each operation, grouped by noun: `client.queue().publish(…)`.

#[doc(hidden)]
pub use reknock_api::operations::{Method, Operation, path_of};

#[cfg(feature = "client")]
pub use crate::methods::*;

macro_rules! export_operations {
    ($($noun:ident: $api:ident {$(
        #[doc = $summary:literal]
        $function:ident: $name:ident($request:ty) -> $reply:ty,
        $method:ident $id:literal $([$path_id:literal])?,
        scopes: [$($scope:ident),+], callers: $callers:ident
        $(, $column:ident: $value:expr)*;
    )+})+) => {
        #[doc(hidden)]
        pub use reknock_api::operations::{$($($name,)+)+};
    };
}

reknock_api::with_operations!(export_operations);
