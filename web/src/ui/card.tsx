import type { ReactNode } from 'react'

interface CardProps {
  title?: string
  actions?: ReactNode
  padded?: boolean
  children: ReactNode
}

export function Card({ title, actions, padded, children }: CardProps) {
  return (
    <section className="card" aria-label={title}>
      {title && (
        <div className="card-head">
          <h2>{title}</h2>
          {actions && <div className="actions">{actions}</div>}
        </div>
      )}
      {padded ? <div className="card-body stack">{children}</div> : children}
    </section>
  )
}
