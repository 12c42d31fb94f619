export const metadata = { title: "Sign up" };

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body>
        <script src={`${process.env.CAPTCHA_URL}/widget.js`} async />
        {children}
      </body>
    </html>
  );
}
