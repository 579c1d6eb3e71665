//! A type for each operation, made from its row in `table.rs`.

mod columns;
mod table;

pub use columns::{Access, Audit, Body, Callers, Handling, Method, Reply, Rows, Runs};

use crate::types::*;

pub trait Operation {
    /// Such as `queue.publish`.
    const ID: &'static str;
    const METHOD: Method;
    /// The name of the id that ends the path, if one does.
    const PATH_ID: Option<&'static str>;
    const SUMMARY: &'static str;
    type Request: schemars::JsonSchema;
    type Reply: schemars::JsonSchema;
}

/// What only the server needs to know of an operation. The client does not export it.
pub trait Policy: Operation {
    const ACCESS: Access;
    const HANDLING: Handling;

    fn is_audited() -> bool {
        match Self::HANDLING.audit {
            Audit::IfOnlyForAdmins => Self::ACCESS.scopes == [Scope::Admin],
            Audit::Always => true,
            Audit::Never => false,
        }
    }
}

macro_rules! declare_operations {
    ($($noun:ident: $api:ident {$(
        #[doc = $summary:literal]
        $function:ident: $name:ident($request:ty) -> $reply:ty,
        $method:ident $id:literal $([$path_id:literal])?,
        scopes: [$($scope:ident),+], callers: $callers:ident
        $(, $column:ident: $value:expr)*;
    )+})+) => {
        $($(
            #[doc = $summary]
            pub struct $name;

            impl Operation for $name {
                const ID: &'static str = $id;
                const METHOD: Method = Method::$method;
                const PATH_ID: Option<&'static str> = <[&str]>::first(&[$($path_id)?]).copied();
                const SUMMARY: &'static str = $summary.trim_ascii();
                type Request = $request;
                type Reply = $reply;
            }

            impl Policy for $name {
                const ACCESS: Access = Access {
                    scopes: &[$(Scope::$scope),+],
                    callers: Callers::$callers,
                };
                const HANDLING: Handling = Handling { $($column: $value,)* ..Handling::USUAL };
            }
        )+)+

        impl Handling {
            /// For a caller that has an operation's id and not its type.
            pub fn of(id: &str) -> Handling {
                match id {
                    $($($id => $name::HANDLING,)+)+
                    _ => Handling::USUAL,
                }
            }
        }

        /// Each operation's id, and who may call it.
        #[doc(hidden)]
        pub const ALL: &[(&str, Access)] = &[$($(($id, $name::ACCESS),)+)+];
    };
}

crate::with_operations!(declare_operations);

/// An operation's path, without the id that may end it.
pub fn path_of(id: &str) -> String {
    let owner = Handling::of(id).shares_path_with.unwrap_or(id);
    format!("/v1/{}", owner.replace('.', "/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `runs` may be left out of a row, and nothing else would show that it was forgotten.
    #[test]
    fn an_operators_change_is_finished_when_the_caller_hangs_up() {
        for (id, access) in ALL {
            if access.scopes == [Scope::Admin] {
                assert_ne!(Handling::of(id).runs, Runs::WhileCallerWaits, "{id}");
            }
        }
    }
}
