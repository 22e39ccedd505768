import { Link } from 'wouter'
import type { Stats } from '../api/types.js'
import { type Params, withParams } from '../app/address.js'
import { FAILED_TITLE } from '../deliveries/explain.js'
import { formatCount, formatDuration, formatPercent, plural } from '../ui/format.js'

interface FigureProps {
  label: string
  value: string
  note: string
  href?: string
  alarming?: boolean
}

function Figure({ label, value, note, href, alarming }: FigureProps) {
  return (
    <li className="card figure">
      {href ? <Link href={href}>{label}</Link> : <span>{label}</span>}
      <strong className={alarming ? 'alarming' : undefined}>{value}</strong>
      <small>{note}</small>
    </li>
  )
}

function backlogNote({ backlog, oldestPendingMs, oldestOverdueMs }: Stats): string {
  if (backlog === 0) return 'nothing is waiting'
  const overdue = oldestOverdueMs < 1000 ? 'none overdue' : `${formatDuration(oldestOverdueMs)} overdue`
  return `oldest ${formatDuration(oldestPendingMs)}, ${overdue}`
}

export function Figures({ stats, scope }: { stats: Stats; scope: Params }) {
  const { succeeded, failed, firstAttemptSuccessRate: rate, attemptDurationMs: duration } = stats.totals
  return (
    <ul className="figures" aria-label="Figures">
      <Figure
        label="Delivered"
        value={formatCount(succeeded)}
        note={`${formatCount(failed)} failed in this period`}
        href={withParams('/deliveries', { ...scope, status: 'succeeded' })}
      />
      <Figure
        label="First attempt"
        value={rate === null ? '–' : formatPercent(rate)}
        note="succeed without a retry"
      />
      <Figure
        label="Mean duration"
        value={duration ? formatDuration(duration.mean) : '–'}
        note={duration ? `95% within ${formatDuration(duration.p95)}` : 'no attempts in this period'}
      />
      <Figure
        label="Backlog"
        value={formatCount(stats.backlog)}
        note={backlogNote(stats)}
        href={withParams('/deliveries', { ...scope, status: 'pending' })}
      />
      <Figure
        label={FAILED_TITLE}
        value={formatCount(stats.deadLetters)}
        note="waiting for a redelivery"
        href={withParams('/dead-letters', scope)}
        alarming={stats.deadLetters > 0}
      />
      <Figure
        label="Disabled endpoints"
        value={formatCount(stats.disabledEndpoints)}
        note={`${plural(stats.held, 'delivery', 'deliveries')} held`}
        href={withParams('/endpoints', { ...scope, endpoint: null, show: 'disabled' })}
        alarming={stats.disabledEndpoints > 0}
      />
    </ul>
  )
}
