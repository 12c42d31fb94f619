<?php
/**
 * Plugin Name: A vendor's CAPTCHA
 *
 * Guards registration, and knows only its vendor's own URLs. The option "vendor" has those, the keys, and which of the
 * three usual ways to load the script it takes. Neither Debian nor npm has a real plugin of this kind.
 */

$vendor = get_option('vendor');

add_action('login_enqueue_scripts', function () use ($vendor) {
    if ($vendor['loading'] === 'enqueued') {
        wp_enqueue_script('vendor', $vendor['script'], [], null);
    }
});

add_action('register_form', function () use ($vendor) {
    echo "<div class='{$vendor['container']}' data-sitekey='{$vendor['sitekey']}'></div>";
    echo match ($vendor['loading']) {
        'enqueued' => '',
        'printed' => "<script src='{$vendor['script']}' async defer></script>",
        'inline' => "<script>document.head.append(Object.assign(document.createElement('script'), { src: '{$vendor['script']}' }))</script>",
    };
});

add_filter('registration_errors', function ($errors) use ($vendor) {
    $fields = ['secret' => $vendor['secret'], 'response' => $_POST["{$vendor['container']}-response"] ?? ''];
    $reply = wp_safe_remote_post($vendor['verify'], ['body' => $fields]);
    if (empty(json_decode(wp_remote_retrieve_body($reply))->success)) {
        $errors->add('captcha', 'Please solve the puzzle.');
    }
    return $errors;
});
