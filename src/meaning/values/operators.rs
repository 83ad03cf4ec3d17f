//! Arithmetic, comparison and joining.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;

use super::{Sequence, Value};
use crate::diagnostic::Code;
use crate::meaning::{Budget, Fallible, Fault};
use crate::odds::Fraction;
use crate::syntax::ast::{Comparison, Operator};

pub fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::Remainder => "%",
        Operator::Join => "++",
    }
}

pub fn operate(operator: Operator, a: &Value, b: &Value, budget: &mut Budget) -> Fallible<Value> {
    use Operator::{Add, Join, Multiply, Subtract};
    match (operator, a, b) {
        (Join, ..) => join(a, b, budget),
        (_, Value::Int(a, _), Value::Int(b, _)) => arithmetic(operator, *a, *b).map(Value::from),
        (Add | Subtract, Value::Tuple(xs), Value::Tuple(ys)) if xs.len() == ys.len() => {
            let parts = xs.iter().zip(ys.iter()).map(|(x, y)| operate(operator, x, y, budget));
            Ok(Value::tuple(parts.try_collect()?))
        }
        (Multiply, Value::Tuple(xs), by @ Value::Int(..)) | (Multiply, by @ Value::Int(..), Value::Tuple(xs)) => {
            Ok(Value::tuple(xs.iter().map(|x| operate(operator, x, by, budget)).try_collect()?))
        }
        (Multiply, Value::List(xs), times @ Value::Int(..)) | (Multiply, times @ Value::Int(..), Value::List(xs)) => {
            let length = budget.build(xs.len() as u128 * times.size()? as u128, 1)?;
            Ok(Value::list(xs.iter().cycle().take(length).cloned().collect()))
        }
        (Multiply, Value::Text(xs), times @ Value::Int(..)) | (Multiply, times @ Value::Int(..), Value::Text(xs)) => {
            let length = budget.build(xs.len() as u128 * times.size()? as u128, 1)?;
            Ok(Value::Text(Arc::new(xs.iter().cycle().take(length).copied().collect())))
        }
        _ => {
            let message = format!("cannot apply `{}` to {} and {}", symbol(operator), a.kind(), b.kind());
            let fault = Fault::new(Code::WrongKind, message).label(format!("`{}` and `{}`", a.brief(), b.brief()));
            Err(match (operator, a, b) {
                (Add, Value::List(_), Value::List(_)) | (Add, Value::Text(_), _) => fault.help("to join, use `++`"),
                (_, Value::Bool(..), _) | (_, _, Value::Bool(..)) => fault.help("to count trues, use `count([a, b])`"),
                _ => fault,
            })
        }
    }
}

#[inline]
pub fn arithmetic(operator: Operator, a: i64, b: i64) -> Fallible<i64> {
    let result = match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        _ if b <= 0 => {
            return Err(Fault::new(Code::Arithmetic, format!("cannot divide by {b}"))
                .label(format!("this is `{a} {} {b}`", symbol(operator)))
                .help("a divisor must be positive"));
        }
        Operator::Divide => Some(a.div_euclid(b)),
        _ => Some(a.rem_euclid(b)),
    };
    result.ok_or_else(|| overflow(format!("{a} {} {b}", symbol(operator))))
}

#[cold]
fn overflow(sum: String) -> Fault {
    Fault::new(Code::Arithmetic, format!("`{sum}` does not fit in 64 bits"))
        .label("this overflows")
        .help("integers run from -(2 ** 63) to 2 ** 63 - 1")
        .edit(|mistake| mistake.is_overflow = true)
}

pub fn power(base: &Value, exponent: &Value) -> Fallible<Value> {
    let base = base.int()?;
    let exponent = exponent.int()?;
    if exponent < 0 {
        return Err(Fault::new(Code::Arithmetic, format!("`{base} ** {exponent}` is not an integer"))
            .help("an exponent must be 0 or more"));
    }
    // Past 64 only the parity of an exponent can matter.
    let small = if exponent > 64 { 64 + exponent % 2 } else { exponent };
    base.checked_pow(small as u32).map(Value::from).ok_or_else(|| overflow(format!("{base} ** {exponent}")))
}

pub fn ratio(numerator: &Value, denominator: &Value) -> Fallible<Value> {
    match (numerator.int()?, denominator.int()?) {
        (numerator, denominator @ 1..) => Ok((Fraction::from(numerator) / Fraction::from(denominator)).into()),
        (numerator, denominator) => Err(Fault::new(Code::Arithmetic, format!("cannot divide by {denominator}"))
            .label(format!("this is `ratio({numerator}, {denominator})`"))
            .help("the second number of a ratio must be positive")),
    }
}

pub fn negate(value: &Value) -> Fallible<Value> {
    match value {
        Value::Tuple(items) => Ok(Value::tuple(items.iter().map(negate).try_collect()?)),
        _ => arithmetic(Operator::Subtract, 0, value.int()?).map(Value::from),
    }
}

fn join(a: &Value, b: &Value, budget: &mut Budget) -> Fallible<Value> {
    match (a, b) {
        (Value::Text(a), Value::Text(b)) => {
            budget.build((a.len() + b.len()) as u128, 1)?;
            Ok(Value::Text(Arc::new([&a[..], &b[..]].concat())))
        }
        (Value::List(xs) | Value::Tuple(xs), Value::List(ys) | Value::Tuple(ys)) => {
            budget.build((xs.len() + ys.len()) as u128, 1)?;
            let items = [&xs[..], &ys[..]].concat();
            Ok(if matches!((a, b), (Value::Tuple(_), Value::Tuple(_))) {
                Value::tuple(items)
            } else {
                Value::list(items)
            })
        }
        _ => {
            let is_text = matches!(a, Value::Text(_)) || matches!(b, Value::Text(_));
            Err(Fault::new(Code::WrongKind, format!("cannot join {} and {}", a.kind(), b.kind()))
                .label("`++` joins two lists or two strings")
                .help(if is_text { "`text(x)` makes a string of any value" } else { "`[x]` is a list of one item" }))
        }
    }
}

/// The first and last integer of a range.
pub fn bounds(from: &Value, to: &Value, inclusive: bool) -> Fallible<(i128, i128)> {
    Ok((from.int()?.into(), i128::from(to.int()?) - i128::from(!inclusive)))
}

pub fn range(from: &Value, to: &Value, inclusive: bool, budget: &mut Budget) -> Fallible<Value> {
    let (low, high) = bounds(from, to, inclusive)?;
    let length = budget.build((high - low + 1).max(0) as u128, 1)?;
    Ok(Value::list((0..length).map(|offset| Value::from(low as i64 + offset as i64)).collect()))
}

#[inline]
pub fn compare(comparison: Comparison, a: &Value, b: &Value) -> Fallible<bool> {
    Ok(match comparison {
        Comparison::Equal => equal(a, b)?,
        Comparison::NotEqual => !equal(a, b)?,
        Comparison::Less => order(a, b)?.is_lt(),
        Comparison::LessOrEqual => order(a, b)?.is_le(),
        Comparison::Greater => order(a, b)?.is_gt(),
        Comparison::GreaterOrEqual => order(a, b)?.is_ge(),
    })
}

#[inline]
pub fn equal(a: &Value, b: &Value) -> Fallible<bool> {
    if let (Value::Int(a, _), Value::Int(b, _)) = (a, b) { Ok(a == b) } else { equal_otherwise(a, b) }
}

fn equal_otherwise(a: &Value, b: &Value) -> Fallible<bool> {
    match (a, b) {
        (Value::List(list), Value::Map(map)) | (Value::Map(map), Value::List(list)) => Ok(list.has_entries_of(map)),
        (Value::List(xs), Value::List(ys)) if xs.len() == ys.len() => {
            xs.iter().zip(ys.iter()).try_fold(true, |all, (x, y)| Ok(equal(x, y)? && all))
        }
        _ => comparable(a, b).map(|()| a == b),
    }
}

/// Refuses an `==` that could never be true, which is surely a slip.
pub fn comparable(a: &Value, b: &Value) -> Fallible<()> {
    let plain_kind = |value: &Value| match value {
        Value::Int(_, false) | Value::Ratio(_) => Some(0),
        Value::Bool(_, false) => Some(1),
        Value::Member(_, false) => Some(2),
        Value::List(items) if items.keys().is_some() => Some(3),
        _ => None,
    };
    if !matches!((plain_kind(a), plain_kind(b)), (Some(x), Some(y)) if x != y) {
        return Ok(());
    }
    let fault = Fault::new(Code::WrongKind, format!("cannot compare {} with {}", a.kind(), b.kind()));
    Err(match (a, b) {
        (Value::List(_), one) | (one, Value::List(_)) => {
            fault.label("a whole variable and one value").help(format!("use `all(x == {} for x in ...)`", one.brief()))
        }
        (Value::Member(member, _), _) | (_, Value::Member(member, _)) => {
            let names = member.siblings.iter().take(8).map(|name| format!("`{name}`")).join(" or ");
            fault.label(names).help("compare with one of those")
        }
        _ => fault.label("a bool is not a number").help("compare with `true` or `false`"),
    })
}

pub fn order(a: &Value, b: &Value) -> Fallible<Ordering> {
    match (a, b) {
        (Value::Int(a, _), Value::Int(b, _)) => Ok(a.cmp(b)),
        (Value::Bool(a, _), Value::Bool(b, _)) => Ok(a.cmp(b)),
        (Value::Text(a), Value::Text(b)) => Ok(a.cmp(b)),
        (Value::Member(a, _), Value::Member(b, _)) if a.enumeration == b.enumeration => Ok(a.position.cmp(&b.position)),
        (Value::Endless, Value::Endless) => Ok(Ordering::Equal),
        (Value::Endless, Value::Int(..) | Value::Ratio(_)) => Ok(Ordering::Greater),
        (Value::Int(..) | Value::Ratio(_), Value::Endless) => Ok(Ordering::Less),
        (Value::Ratio(a), Value::Ratio(b)) => Ok(a.cmp(b)),
        (Value::Ratio(a), Value::Int(b, _)) => Ok(Fraction::cmp(a, &Fraction::from(*b))),
        (Value::Int(a, _), Value::Ratio(b)) => Ok(Fraction::from(*a).cmp(b)),
        (Value::Tuple(xs) | Value::List(xs), Value::Tuple(ys) | Value::List(ys)) => {
            for (x, y) in xs.iter().zip(ys.iter()) {
                let ordering = order(x, y)?;
                if ordering.is_ne() {
                    return Ok(ordering);
                }
            }
            Ok(xs.len().cmp(&ys.len()))
        }
        _ => Err(Fault::new(Code::WrongKind, format!("cannot put {} and {} in order", a.kind(), b.kind()))
            .label(format!("`{}` and `{}`", a.brief(), b.brief()))),
    }
}

pub fn contains(items: &Sequence, item: &Value) -> Fallible<bool> {
    if let Some(first) = items.first() {
        comparable(item, first)?;
    }
    Ok(items.position(item).is_some())
}
