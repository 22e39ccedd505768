import type { ReactNode } from 'react'
import { Icon, type IconName } from './icon.js'

interface EmptyStateProps {
  icon: IconName
  title: string
  action?: ReactNode
  children?: ReactNode
}

export function EmptyState({ icon, title, action, children }: EmptyStateProps) {
  return (
    <div className="empty-state">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
      {action}
    </div>
  )
}
