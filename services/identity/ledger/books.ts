import { overlap, type Span } from '../../../lib/rewards/spans.ts';
import type { Settings } from '../../../lib/runtime/settings.ts';
import type { Context, State, UserRecord } from '../../../lib/runtime/stage.ts';
import { DAY, SECOND } from '../../../lib/time.ts';
import type {
  Alert,
  Bout,
  Decision,
  EnrolmentMatch,
  Finding,
  LedgerEntry,
} from '../../../schemas/records.ts';
import type { Amount, Part, Tally } from './tally.ts';

/** Changes gather for this long, so that a bout and its findings are posted together. */
const POSTING_DELAY_MS = 2 * SECOND;

export type Policy = Pick<Settings, 'timeZone' | 'shadow' | 'pendingDays' | 'pendingPolicy' | 'appealDays'>;

/** What a bout adds to one day. */
export interface Posting extends Part {
  day: string;
  alert: string | null;
}

/** A decision in force on a bout or an incident. Of several, the last one holds. */
export interface Ruling {
  id: string;
  time: number;
  credit: boolean;
  /** It settles only what would otherwise be pending. */
  pendingOnly?: boolean;
}

export interface BookedBout extends Omit<Bout, 'type' | 'user' | 'exercise' | 'stepsByHop'> {
  stepsByHop: Uint8Array;
  /** When it last arrived. */
  seen: number;
  /** The settings that it was booked under, so that changing them rewrites no past credit. */
  timeZone: string;
  shadow: boolean;
  lapsed: Policy['pendingPolicy'] | null;
  rulings: Ruling[];
  postings: Posting[];
}

/** The plots of a fraud finding are large, and lie under a key of their own. */
export interface BookedFinding extends Omit<Finding, 'type' | 'user' | 'evidence'> {
  seen: number;
  reasons: string[];
}

/** The exercise and findings that start on one day of UTC. */
export interface Sheet {
  bouts: BookedBout[];
  findings: BookedFinding[];
}

export interface Incident extends Span {
  id: string;
  kind: Alert['kind'];
  replaces: string | null;
  rulings: Ruling[];
  /** The alert as it was last sent, and the finding whose plots went with it. */
  sent: { alert: Alert; plotsOf: string } | null;
}

/** A stretch whose credit has to be worked out again. */
export interface Change extends Span {
  cause: LedgerEntry['cause'];
  /** Null for every device. */
  device: string | null;
  decision: string | null;
}

export interface Account {
  opened: number;
  /** Counts the rows sent, and is the revision of each. */
  revision: number;
  timeZone: string | null;
  totals: Tally;
  paid: Amount;
  /** The days that can still change. */
  days: Record<string, Tally>;
  /** The days of UTC that have a sheet, in order. */
  sheets: number[];
  /** No bout or finding is longer, which bounds the sheets to search. */
  longestMs: number;
  /** Exercise before this time has been folded into the totals, and nothing new can join it. */
  closedBefore: number;
  incidents: Incident[];
  exemptions: Array<Span & { id: string }>;
  matches: EnrolmentMatch[];
  /** Those that can still be reversed. */
  decisions: Decision[];
  /** The entry that exercise under way goes on adding to. */
  entry: (Change & { time: number; day: string; tally: Tally }) | null;
  changes: Change[];
  regroup: boolean;
  postAt: number;
  closeAt: number;
}

/** A user's account lies under their id, and the rest of their books under `user/...`. */
export const isAccountKey = (key: string): boolean => !key.includes('/');

export const usersOf = ({ state }: Context<unknown>): string[] =>
  [...state.keys()].filter(isAccountKey).toSorted();

const sheetOf = (time: number) => Math.floor(time / DAY);

/** One user's part of the ledger's state, for the length of one call. */
export class Books {
  readonly user: string;
  readonly policy: Policy;
  readonly context: Context<unknown>;
  readonly account: Account;
  readonly #sheets: State<Sheet>;

  constructor(user: string, context: Context<unknown>, policy: Policy) {
    this.user = user;
    this.policy = policy;
    this.context = context;
    this.#sheets = stateOf<Sheet>(context);
    const accounts = stateOf<Account>(context);
    this.account = accounts.get(user) ?? newAccount(context.now);
    accounts.set(user, this.account);
  }

  get now(): number {
    return this.context.now;
  }

  get timeZone(): string {
    return this.account.timeZone ?? this.policy.timeZone;
  }

  /** The fields that every row of this user starts with. */
  stamp(): { user: string; revision: number } {
    return { user: this.user, revision: ++this.account.revision };
  }

  send(record: UserRecord): void {
    this.context.send(record.type === 'Alert' ? 'alerts' : 'ledger', record);
  }

  /** The bouts that overlap a span, to read. Call `edit` before changing one. */
  bouts(span: Span = ALWAYS): BookedBout[] {
    return this.#near(span).flatMap(({ bouts }) => bouts.filter((bout) => overlap(bout, span)));
  }

  findings(span: Span = ALWAYS): BookedFinding[] {
    return this.#near(span).flatMap(({ findings }) => findings.filter((finding) => overlap(finding, span)));
  }

  /** The sheet that holds this item, or will: it goes into the next checkpoint. */
  edit({ start, end }: Span): Sheet {
    const { account } = this;
    const day = sheetOf(start);
    account.longestMs = Math.max(account.longestMs, end - start);
    if (!account.sheets.includes(day)) {
      account.sheets = [...account.sheets, day].toSorted((a, b) => a - b);
      this.#sheets.set(this.#key(day), { bouts: [], findings: [] });
    }
    return this.#sheets.get(this.#key(day))!;
  }

  remove(item: BookedBout | BookedFinding): void {
    const sheet = this.edit(item);
    sheet.bouts = sheet.bouts.filter((bout) => bout !== item);
    sheet.findings = sheet.findings.filter((finding) => finding !== item);
    if ('id' in item) this.context.state.delete(this.plotsKey(item));
    if (sheet.bouts.length + sheet.findings.length > 0) return;
    this.#sheets.delete(this.#key(sheetOf(item.start)));
    this.account.sheets = this.account.sheets.filter((day) => day !== sheetOf(item.start));
  }

  plotsKey({ id }: BookedFinding): string {
    return `${this.user}/plots/${id}`;
  }

  /** Notes a change for the next posting. */
  change(change: Change): void {
    this.account.changes.push(change);
    this.account.postAt = Math.min(this.account.postAt, this.now + POSTING_DELAY_MS);
    this.schedule();
  }

  closeBy(time: number): void {
    this.account.closeAt = Math.min(this.account.closeAt, time);
    this.schedule();
  }

  schedule(): void {
    const time = Math.min(this.account.postAt, this.account.closeAt);
    if (time < Infinity) this.context.state.wakeAt(this.user, time);
  }

  #key(day: number): string {
    return `${this.user}/${day}`;
  }

  #near({ start, end }: Span): Sheet[] {
    const [first, last] = [sheetOf(start - this.account.longestMs), sheetOf(end)];
    const days = this.account.sheets.filter((day) => first <= day && day <= last);
    return days.map((day) => this.#sheets.peek(this.#key(day))!);
  }
}

export const ALWAYS: Span = { start: -Infinity, end: Infinity };

/** The ledger's state holds several kinds of value, each under its own form of key. */
export const stateOf = <Value>(context: Context<unknown>) => context.state as State<Value>;

function newAccount(opened: number): Account {
  return {
    opened,
    revision: 0,
    timeZone: null,
    totals: [],
    paid: { ms: 0, steps: 0 },
    days: {},
    sheets: [],
    longestMs: 0,
    closedBefore: -Infinity,
    incidents: [],
    exemptions: [],
    matches: [],
    decisions: [],
    entry: null,
    changes: [],
    regroup: false,
    postAt: Infinity,
    closeAt: Infinity,
  };
}
