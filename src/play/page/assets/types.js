// The shape of what puzc sends. `view.rs` and `session.rs` write it.

/**
 * @typedef {[number, number]} Pair
 * @typedef {{label: string, colour: string | null, ink: string | null, words: string}} Swatch
 * @typedef {{name: string, label: string, piece: number | null, place: number | null, cell: number[]}} Item
 * @typedef {{name: string, picture: string, left: number | null, held: boolean}} Piece
 * @typedef {{name: string, value: string, values: string[]}} Param
 * @typedef {{name: string, options: [string, string][], is_set: boolean, size_of: number | null}} Field
 * @typedef {{name: string, fields: Field[], joints: string[], is_guess: boolean}} Form
 * @typedef {{position: number | null, pad: number, isFlag: boolean, isGiven: boolean, isHinted: boolean}} Cell
 * @typedef {{picture: string, journeys: Pair[]}} Frame
 *
 * @typedef {object} Offer
 * @property {string} text
 * @property {string} words
 * @property {boolean} isNotation
 * @property {string} group
 * @property {number[]} from
 * @property {number[]} to
 * @property {Pair[]} paths
 *
 * @typedef {object} Game
 * @property {string} picture
 * @property {Pair[]} journeys
 * @property {Frame[]} frames
 * @property {string} key
 * @property {Swatch[]} meanings
 * @property {Swatch[]} swatches
 * @property {Item[]} items
 * @property {string} status
 * @property {boolean} won
 * @property {boolean} stuck
 * @property {string} heading
 * @property {Offer[]} offers
 * @property {Form[]} forms
 * @property {{pegs: string[], marks: string[], words: string}[]} guesses
 * @property {[number, string][]} timeline
 * @property {number} at
 * @property {Piece[]} pieces
 * @property {string[]} twists
 * @property {{turns: number, apart: boolean} | null} pose
 * @property {{steps: string[], picture: string | null} | null} building
 * @property {Record<number, Cell>} cells
 * @property {Swatch[][]} pads
 * @property {number} firstKey
 * @property {boolean} isSheet
 * @property {boolean} canPaint
 * @property {boolean} painting
 * @property {boolean} hidden
 * @property {boolean} coach
 * @property {number} possible
 * @property {string[]} examples
 * @property {boolean} canUndo
 * @property {boolean} canScramble
 * @property {boolean} scrambled
 * @property {Param[]} params
 * @property {string[]} starts
 * @property {string} start
 *
 * @typedef {object} View
 * @property {string} title
 * @property {string[]} rules
 * @property {string} diagnostics
 * @property {Game | null} game
 * @property {boolean} refused
 * @property {string} message
 * @property {string | null} hint
 * @property {boolean} mayImprove
 * @property {boolean} [thinking]
 *
 * @typedef {{action: string} & Record<string, unknown>} Action
 */

export {};
