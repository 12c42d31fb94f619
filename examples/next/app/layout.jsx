export const metadata = { title: "Sign up" };

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body>
        {/* Optional: with this tag the widget appears before hydration, and the component loads no second copy. */}
        <script src={`${process.env.NEXT_PUBLIC_CAPTCHA_URL}/widget.js`} async />
        {children}
      </body>
    </html>
  );
}
