/** What is left after a step. It is `blocked` if it must wait, as when other transactions hold the rows that are next. */
export type Remainder = 'none' | 'more' | 'blocked'
