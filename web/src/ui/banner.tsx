import type { ReactNode } from 'react'
import type { Tone } from './badge.js'
import { Icon } from './icon.js'

const ICONS = { good: 'check', bad: 'alert', warning: 'alert', info: 'clock', neutral: 'pause' } as const

interface BannerProps {
  tone: Tone
  title: ReactNode
  actions?: ReactNode
  /** Read out as soon as it appears. */
  urgent?: boolean
  children?: ReactNode
}

export function Banner({ tone, title, actions, urgent, children }: BannerProps) {
  return (
    <div className={`banner tone-${tone}`} role={urgent ? 'alert' : undefined}>
      <Icon name={ICONS[tone]} />
      <div className="banner-text">
        <strong>{title}</strong>
        {children}
      </div>
      {actions && <div className="actions">{actions}</div>}
    </div>
  )
}
