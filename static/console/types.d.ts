// The replies of the console's API. Times are RFC 3339 strings.

export interface Site {
  key: string;
  kind: "site" | "demo" | "test";
  hostnames: string[];
  mode: "puzzle" | "managed";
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
}

export interface Network extends Pick<Counts, "challenges" | "passed" | "refused"> {
  network: string;
  /** If false, the counts are lower bounds. */
  exact: boolean;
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
}

export interface Check {
  check: string;
  level: "error" | "warning";
  site: string | null;
  problem: string;
  fix: string;
  lines: string | null;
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
  lines: string[];
}

/** A block, or "under attack" if it has no network. */
export interface Measure {
  id: string;
  network: string | null;
  site: string | null;
  until: string;
  lines: string;
}
