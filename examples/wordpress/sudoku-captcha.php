<?php
/**
 * Plugin Name: sudoku-captcha
 * Description: Points a plugin for reCAPTCHA v2, hCaptcha or Turnstile at your own service.
 *
 * Copy this file to wp-content/mu-plugins/, and set the service's address below.
 */

namespace SudokuCaptcha;

defined('ABSPATH') || exit;

const SERVICE = 'https://captcha.example.com';

const VENDOR_HOST = '(?:www\.)?(?:google\.com|recaptcha\.net)|(?:\w+\.)?hcaptcha\.com|challenges\.cloudflare\.com';
const VENDOR_PATH = '/(?:recaptcha|1|turnstile/v0)/api\.js|(?:/recaptcha/api|/turnstile/v0)?/siteverify';
const VENDOR_ORIGIN = '(?:https?:)?//(?:' . VENDOR_HOST . ')(?=' . VENDOR_PATH . ')';

/** The error codes that say that the visitor has not passed, and not that the setup is wrong. */
const VISITOR_CODES = ['missing-input-response', 'invalid-input-response', 'timeout-or-duplicate'];

const EMAIL_MESSAGES = [
    'email-rate-limited' => 'This address was used too often. Please try again tomorrow.',
    'email-blocked' => 'We cannot accept this address. Please use another.',
];

/** Moves a vendor's script or verify URL to the service. Any other URL stays as it is. */
function rewrite_url($url)
{
    return is_string($url) ? preg_replace('#^' . VENDOR_ORIGIN . '#', SERVICE, $url) : $url;
}

/** Does the same inside a page's script elements. The rest of the page stays as it is. */
function rewrite_scripts($html)
{
    $rewrite = fn ($script) => preg_replace('#' . VENDOR_ORIGIN . '#', SERVICE, $script[0]);
    return preg_replace_callback('#<script\b.*?</script>#is', $rewrite, $html) ?? $html;
}

/** Adds the address of a registration to a verify request. On a login, that would let anybody lock a user out. */
function with_email($options)
{
    $email = did_action('login_form_register') ? wp_unslash($_POST['user_email'] ?? null) : null;
    if (!is_string($email)) {
        return $options;
    }
    $body = $options['body'] ?: [];
    $json = is_string($body) ? json_decode($body, true) : null;
    $options['body'] = is_array($json) ? wp_json_encode(['email' => $email] + $json) : ['email' => $email] + wp_parse_args($body);
    return $options;
}

/** Why a reply is neither a pass nor a refusal that the visitor caused. Null if it is one of those. */
function fault_of($reply, $url)
{
    if (is_wp_error($reply)) {
        // The URL's query may hold the secret.
        return str_replace($url, SERVICE, $reply->get_error_message());
    }
    $status = wp_remote_retrieve_response_code($reply);
    $verdict = json_decode(wp_remote_retrieve_body($reply), true);
    if ($status !== 200 || !is_bool($verdict['success'] ?? null)) {
        return "the reply, with status $status, is no verdict";
    }
    $codes = (array) ($verdict['error-codes'] ?? []);
    $is_ordinary = $verdict['success'] || ($codes && !array_diff($codes, VISITOR_CODES));
    return $is_ordinary ? null : 'the service answered ' . json_encode($codes);
}

/**
 * Turns a fault into an ordinary refusal, and logs it. On a wrong secret or an unreadable reply some plugins let
 * everybody in, and on a failed request they send the secret to the vendor with cURL.
 * Plugins do not know the codes about email either, so those become the same refusal, with a message for the visitor.
 */
function fail_closed($reply, $url)
{
    $fault = fault_of($reply, $url);
    if ($fault === null) {
        return $reply;
    }
    $message = EMAIL_MESSAGES[json_decode(wp_remote_retrieve_body($reply), true)['error-codes'][0] ?? ''] ?? null;
    if ($message) {
        add_filter('registration_errors', fn () => new \WP_Error('sudoku_captcha', $message), PHP_INT_MAX);
    } else {
        error_log("sudoku-captcha: cannot verify: $fault");
    }
    return [
        'response' => ['code' => 200, 'message' => 'OK'],
        'headers' => ['content-type' => 'application/json'],
        'body' => '{"success":false,"error-codes":["invalid-input-response"]}',
        'cookies' => [],
        'filename' => null,
    ];
}

add_filter('script_loader_src', fn ($url) => rewrite_url($url));

// Some plugins print their own tag, or load the script from an inline one.
foreach (['template_redirect', 'login_init'] as $page_start) {
    add_action($page_start, fn () => ob_start(fn ($html) => rewrite_scripts($html)), 0);
}

add_filter('pre_http_request', function ($reply, $options, $url) {
    $rewritten = rewrite_url($url);
    if ($rewritten === $url) {
        return $reply;
    }
    $is_verify = strpos($url, '/siteverify') !== false;
    $options = $is_verify ? with_email($options) : $options;
    // The service may have a private address, which wp_safe_remote_post() would refuse.
    $reply = wp_remote_request($rewritten, ['reject_unsafe_urls' => false] + $options);
    return $is_verify ? fail_closed($reply, $rewritten) : $reply;
}, 10, 3);

// With a hint such as preconnect, the visitor's browser would still contact the vendor.
add_filter('wp_resource_hints', fn ($hints) => array_filter(
    $hints,
    fn ($hint) => !preg_match('#(?:^|//)(?:' . VENDOR_HOST . ')(?:/|$)#', is_array($hint) ? $hint['href'] ?? '' : $hint),
), PHP_INT_MAX);
