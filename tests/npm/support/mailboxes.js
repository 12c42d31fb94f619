import { fileURLToPath } from "node:url";

/** A config in which a mailbox passes once a day, and the domain spam.test is blocked. */
export const mailboxConfig = () => ({
  site: { deny_email_domains: fileURLToPath(new URL("domains.txt", import.meta.url)) },
  limits: { enabled: true, email_per_day: 1 },
});
