import type { ReactNode } from 'react'
import { Icon, type IconName } from './icon.js'

export type Tone = 'good' | 'bad' | 'warning' | 'info' | 'neutral'

export function Badge({ tone, icon, children }: { tone: Tone; icon?: IconName; children: ReactNode }) {
  return (
    <span className={`badge tone-${tone}`}>
      {icon && <Icon name={icon} />}
      {children}
    </span>
  )
}
