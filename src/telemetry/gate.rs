//! What happens at a gate. These events hold no URL and no text of a client's.

use serde::{Deserialize, Serialize};

use crate::policy::PassMethod;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GateEvent {
    Admitted(Admitted),
    TurnedAway {
        why: TurnedAway,
        client: ClientKind,
        request: RequestKind,
        /// False if `enforce = false` let the request in after all.
        is_enforced: bool,
    },
    /// The last of a pass's `requests` was drawn.
    PassRanOut,
    PassGiven {
        method: PassMethod,
        has_script: bool,
    },
}

/// Declares an enum whose variants are labels in the metrics and the console. The console stores the
/// labels, so renaming one changes its format.
macro_rules! labels {
    ($(#[$about:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $label:literal,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$note])* #[serde(rename = $label)] $variant,)+
        }

        impl $name {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $label,)+
                }
            }
        }
    };
}

labels! {
    /// Why a request was admitted.
    Admitted {
        /// The path is outside `paths`.
        Ungated = "ungated",
        Open = "open",
        Rule = "rule",
        Pass = "pass",
        Reserve = "reserve",
        Free = "free",
    }
}

labels! {
    /// Why a request was turned away.
    TurnedAway {
        NoPass = "no-pass",
        /// The pass is used up, too old, or no longer in the store.
        RanOut = "ran-out",
        /// The pass was not earned during the present "under attack".
        UnderAttack = "under-attack",
        /// The client is past `open_per_minute`, and has no pass.
        OpenLimit = "open-limit",
        Blocked = "blocked",
        StoreFailed = "store-failed",
        UntrustedProxy = "untrusted-proxy",
        /// No site has the key, or that site has no gate.
        NotGated = "not-gated",
        /// The proxy names no host, or one that is not among the site's.
        UnknownHost = "unknown-host",
    }
}

labels! {
    /// What a client's `User-Agent` claims.
    ClientKind {
        Browser = "browser",
        Git = "git",
        FeedReader = "feed-reader",
        Crawler = "crawler",
        Script = "script",
    }
}

labels! {
    /// What a request asks for.
    RequestKind {
        /// A navigation by GET.
        Page = "page",
        /// A navigation by POST.
        Form = "form",
        /// What `"@git"` would open.
        Git = "git",
        /// What `"@feeds"` would open.
        Feed = "feed",
        /// A path with `/api/` in it, or JSON.
        Api = "api",
        /// A style sheet, a script, a picture, a font or a frame.
        Asset = "asset",
        Other = "other",
    }
}
