fn main() -> std::process::ExitCode {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    use_built_in_resolvers();
    sudoku_captcha::run_command_line()
}

/// A static glibc would load the modules that the host's nsswitch.conf names, such as `myhostname`,
/// and crash in them. These two are part of the binary.
#[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
fn use_built_in_resolvers() {
    use std::ffi::{c_char, c_int};
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    // SAFETY: both are C strings, and no other thread is running yet.
    unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) };
}
