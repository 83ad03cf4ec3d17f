//! What a person whom puzc coaches may have seen, and which of that they mean by what they type.

use itertools::Itertools;

use super::story::sample;
use super::turns::{Position, Turns};
use super::{contradiction, refusal};
use crate::diagnostic::Failure;
use crate::driver::referee::{Continuation, Ending, Record, beyond};
use crate::reference::{Choice, Event, Telling};

#[derive(Clone)]
pub struct Report {
    pub outcome: Continuation,
    pub words: String,
    /// If it is a `win`: what the move would have gone on to show, which is what the person has before them.
    unseen: Option<String>,
}

impl Turns<'_> {
    pub fn reports(&mut self, record: &Record, outcomes: Vec<Continuation>) -> Result<Vec<Report>, Failure> {
        let report = |outcome: Continuation| {
            let seen = self.sight_words(record, &outcome)?;
            let seen = seen.iter().map(|words| words.strip_prefix("saw ").unwrap_or(words));
            let words = seen.chain(outcome.is_won().then_some("won")).join("; ");
            let unseen = if outcome.ending == Ending::Won { self.beyond_the_win(record, &outcome)? } else { None };
            Ok(Report { words: if words.is_empty() { outcome.text() } else { words }, outcome, unseen })
        };
        outcomes.into_iter().sorted_by_key(|it| (it.is_won(), it.text())).map(report).collect()
    }

    fn beyond_the_win(&mut self, record: &Record, outcome: &Continuation) -> Result<Option<String>, Failure> {
        let mut sights = Vec::new();
        for (origin, _) in sample(&outcome.origins, 4) {
            for play in self.referee.narrated(origin, record, Choice::Nothing, Telling::Lenient)? {
                sights.extend(beyond(record, &play.events).map(|news| news.filter_map(Event::sight).join("; ")));
            }
        }
        Ok(sights.into_iter().all_equal_value().ok().filter(|seen| !seen.is_empty()))
    }

    pub fn reported(&mut self, now: &Position, reports: &[Report], text: &str) -> Result<Continuation, Failure> {
        let texts = reports.iter().map(|report| report.outcome.text()).collect_vec();
        let at = meant(&texts, text)
            .or_else(|| meant(&reports.iter().map(|report| report.words.clone()).collect_vec(), text));
        let is_win = |report: &Report| {
            report.outcome.is_won() && (text == "won" || report.unseen.iter().any(|seen| bare(seen).eq(bare(text))))
        };
        if let Some(at) = at.or_else(|| reports.iter().position(is_win)) {
            return Ok(reports[at].outcome.clone());
        }
        let sights = reports.iter().map(|report| report.outcome.seen.join("; ")).filter(|seen| !seen.is_empty());
        let examples = sights.chain(reports.iter().filter_map(|report| report.unseen.clone())).collect_vec();
        if !["won", "nothing"].contains(&text) && !examples.iter().any(|example| self.is_like(text, example)) {
            return Err(refusal(format!(
                "`{text}` could not be read. Answer as in `{}`",
                bare(examples.first().unwrap_or(&texts[0])).join(" ")
            )));
        }
        let fits = |seen: &str| bare(seen).eq(bare(text)) || seen.is_empty() && text == "nothing";
        Err(refusal(contradiction::explain(self.puzzle, &mut self.referee, now, text, &fits)?))
    }

    /// Whether it has as many values, each of the language's or else a word as long as the example's.
    fn is_like(&mut self, text: &str, example: &str) -> bool {
        let are_words = example.contains('"');
        let is_like = |(own, other): (&str, &str)| {
            if are_words { own.len() == other.len() } else { self.notation.value(own, None).is_ok() }
        };
        bare(text).count() == bare(example).count() && bare(text).zip(bare(example)).all(is_like)
    }
}

/// Which of these a person means, who may leave out brackets, commas, quotes and a last `won`.
pub fn meant(texts: &[String], typed: &str) -> Option<usize> {
    let only = |fits: &dyn Fn(&str) -> bool| texts.iter().positions(|text| fits(text)).exactly_one().ok();
    let closely = only(&|text| text == typed).or_else(|| only(&|text| bare(text).eq(bare(typed))));
    closely.or_else(|| only(&|text| bare(text).eq(bare(typed).chain(["won"]))))
}

pub fn bare(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || "[](),;\"".contains(letter)).filter(|word| !word.is_empty())
}
