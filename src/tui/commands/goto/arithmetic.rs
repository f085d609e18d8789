//! Sums and products of sizes, such as `0x10+4*8`, parsed by recursive descent.

use crate::codec::text::typed::{NotationError, parse_size};

const MAX_NESTING: usize = 32;
const OPERATORS: [char; 6] = ['+', '-', '*', '/', '(', ')'];

/// Evaluates `typed`, which may start with a sign. Division rounds towards zero.
pub(super) fn evaluate(typed: &str) -> Result<i128, NotationError> {
    let mut parser = ExpressionParser { rest: typed, depth: 0 };
    let value = parser.sum()?;
    if parser.rest.trim().is_empty() { Ok(value) } else { Err(NotationError("The brackets do not match".into())) }
}

struct ExpressionParser<'a> {
    rest: &'a str,
    depth: usize,
}

/// Keeps every intermediate value small enough that the next step cannot overflow unnoticed.
fn within_range(value: Option<i128>) -> Result<i128, NotationError> {
    let value = value.filter(|value| value.unsigned_abs() <= u64::MAX.into());
    value.ok_or_else(|| NotationError("The result is too large, or divides by zero".into()))
}

impl ExpressionParser<'_> {
    /// Takes the next character if it is one of `wanted`.
    fn take(&mut self, wanted: &[char]) -> Option<char> {
        let next = self.rest.trim_start().chars().next().filter(|char| wanted.contains(char))?;
        self.rest = &self.rest.trim_start()[1..];
        Some(next)
    }

    fn sum(&mut self) -> Result<i128, NotationError> {
        let mut total = 0;
        let mut sign = self.take(&['+', '-']).or(Some('+'));
        while let Some(operator) = sign {
            let term = self.product()?;
            total = within_range(Some(if operator == '+' { total + term } else { total - term }))?;
            sign = self.take(&['+', '-']);
        }
        Ok(total)
    }

    fn product(&mut self) -> Result<i128, NotationError> {
        let mut total = self.factor()?;
        while let Some(operator) = self.take(&['*', '/']) {
            let factor = self.factor()?;
            total = within_range(if operator == '*' { total.checked_mul(factor) } else { total.checked_div(factor) })?;
        }
        Ok(total)
    }

    fn factor(&mut self) -> Result<i128, NotationError> {
        if self.depth < MAX_NESTING && self.take(&['(']).is_some() {
            self.depth += 1;
            let value = self.sum()?;
            self.depth -= 1;
            return self.take(&[')']).map(|_| value).ok_or_else(|| NotationError("The brackets do not match".into()));
        }
        let (number, rest) = self.rest.split_at(self.rest.find(OPERATORS).unwrap_or(self.rest.len()));
        self.rest = rest;
        parse_size(number.trim()).map(i128::from)
    }
}
