// The replies of the console's API. Times are RFC 3339 strings.

export interface Site {
  key: string;
  kind: "site" | "demo" | "test";
  hostnames: string[];
  mode: "puzzle" | "managed";
  gate: { enforce: boolean } | null;
}

export interface Directory {
  history: "memory" | "disk" | "redis";
  has_own_address: boolean;
  sites: Site[];
}

export interface Counts {
  started: number;
  challenges: number;
  passed: number;
  verified: number;
  refused: number;
  /** The refusals that were for a rate limit. */
  limited: number;
  /** Requests past the first limit that were offered work. */
  offered: number;
  /** The challenges that were paid for with that work. */
  paid: number;
  email_refused: number;
  admitted: number;
  no_pass: number;
}

export interface MailCounts extends Pick<Counts, "verified" | "refused"> {
  exact: boolean;
}

export interface Network extends Pick<Counts, "challenges" | "passed" | "refused" | "limited" | "offered" | "paid" | "no_pass"> {
  network: string;
  /** If false, the counts are lower bounds. */
  exact: boolean;
}

export interface Gate {
  admitted: number;
  turned_away: number;
  would_be_turned_away: number;
  admitted_for: Record<string, number>;
  /** Those that would be turned away too. */
  turned_away_for: Record<string, number>;
  clients: { kind: "git" | "feed" | "feed-reader" | "api" | "crawler" | "browser" | "script"; count: number; open: string | null }[];
  passes: number;
  passes_without_script: number;
  passes_ran_out: number;
}

export interface Summary extends Counts {
  window: "1h" | "24h" | "7d";
  from: string;
  now: string;
  since: string;
  step_seconds: number;
  gave_up: number;
  undecided: number;
  first_try: { answered: number; right: number };
  solve_seconds: { count: number; median: number | null; p90: number | null };
  chart: (Counts & { time: string })[];
  routes: (Counts & { route: "puzzle" | "silent" | "remembered" | "work" })[];
  actions: (Counts & { action: string; exact: boolean })[];
  sites?: (Counts & { site: string; exact: boolean })[];
  refusals: { step: string; reason: string; meaning: string; count: number }[];
  rules: { rule: string; then: string; count: number }[];
  networks: Network[];
  asns: Network[] | null;
  countries: Network[] | null;
  gate: Gate | null;
  mailboxes: (MailCounts & { mailbox: string; domain: string | null })[];
  domains: (MailCounts & { domain: string })[];
}

export interface Check {
  check: string;
  level: "error" | "warning";
  site: string | null;
  problem: string;
  fix: string;
  lines: string | null;
  network: string | null;
}

export interface Setup {
  checks: Check[];
  site: { has_traffic: boolean; secrets: { position: number; last_used: string | null }[] } | null;
}

export interface Refusal {
  ref: string;
  time: string;
  site: string | null;
  step: string;
  reason: string;
  meaning: string;
  has_offer: boolean;
  rule: string | null;
  network: string | null;
  asn: string | null;
  country: string | null;
  hostname: string | null;
}

export interface Explanation {
  site: string;
  network: string;
  outcome: "puzzle" | "silent" | "refused";
  is_limited: boolean;
  lines: string[];
}

/** An allowance if it has `people`, else a block if it has a network, a mailbox or a domain, else "under attack". */
export interface Measure {
  id: string;
  network: string | null;
  people: number | null;
  mailbox: string | null;
  /** With `mailbox`, only that mailbox's domain. */
  domain: string | null;
  site: string | null;
  until: string;
  lines: string | null;
}
