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
    // The service may have a private address, which wp_safe_remote_post() would refuse.
    return wp_remote_request($rewritten, ['reject_unsafe_urls' => false] + $options);
}, 10, 3);

// With a hint such as preconnect, the visitor's browser would still contact the vendor.
add_filter('wp_resource_hints', fn ($hints) => array_filter(
    $hints,
    fn ($hint) => !preg_match('#(?:^|//)(?:' . VENDOR_HOST . ')(?:/|$)#', is_array($hint) ? $hint['href'] ?? '' : $hint),
), PHP_INT_MAX);
