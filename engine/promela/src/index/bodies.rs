//! Statements, with the scopes of their names and labels, and calls of inlines.

use std::collections::HashMap;
use std::rc::Rc;

use racewalk_report::{Span, SymbolId, SymbolKind};

use super::paths::Path;
use super::table::Declared;
use super::{Skimmer, Tokens, name_at, text};
use crate::limits;
use crate::lower::{Labels, ScopeId};
use crate::syntax::ast::Name;
use crate::token::Token;

/// What is known inside a unit. Outside all of them it has no owner and no blocks.
#[derive(Default)]
pub struct Body<'a> {
    pub owner: Option<SymbolId>,
    /// It does not in an inline's definition, whose calls are followed when it is called itself.
    pub expands_calls: bool,
    /// The inlines whose bodies are being read.
    calls: Vec<SymbolId>,
    blocks: Vec<Block<'a>>,
    labels: Labels<'a>,
    gotos: Vec<(ScopeId, Token<'a>)>,
}

#[derive(Default)]
struct Block<'a> {
    names: Vec<(Token<'a>, SymbolId)>,
    scope: ScopeId,
    /// That of the innermost braces that are not those of an `atomic` or a `d_step`.
    plain_scope: ScopeId,
}

#[derive(Clone)]
pub struct Inline<'a> {
    pub symbol: SymbolId,
    /// With its braces, and the number of the parameter that each token names.
    body: Rc<[(Token<'a>, Option<usize>)]>,
}

impl<'a> Inline<'a> {
    pub fn new(symbol: SymbolId, parameters: &[&str], body: Tokens<'_, 'a>) -> Self {
        let numbers: HashMap<&str, usize> = parameters.iter().copied().zip(0..).collect();
        Self { symbol, body: body.iter().map(|&token| (token, numbers.get(token.text).copied())).collect() }
    }
}

impl<'a> Body<'a> {
    /// The symbol in whose text a declaration here stands.
    pub fn parent(&self) -> Option<SymbolId> {
        self.calls.last().copied().or(self.owner)
    }

    pub fn jump_to(&mut self, label: Token<'a>) {
        self.gotos.extend(self.blocks.last().map(|block| (block.scope, label)));
    }
}

/// The arguments in the brackets with which the tokens start, and the position after those.
fn arguments<'t, 'a>(tokens: Tokens<'t, 'a>) -> (Vec<Tokens<'t, 'a>>, usize) {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 1, 0_usize);
    for at in 1.. {
        match text(tokens, at) {
            "," if depth == 0 => arguments.push(&tokens[std::mem::replace(&mut start, at + 1)..at]),
            "(" | "[" => depth += 1,
            ")" | "]" if depth > 0 => depth -= 1,
            ")" | "" | ";" | "{" | "}" | "::" => {
                arguments.push(&tokens[start..at]);
                start = at + usize::from(text(tokens, at) == ")");
                break;
            }
            _ => {}
        }
    }
    (arguments, start)
}

impl<'a> Skimmer<'a, '_> {
    pub(super) fn enter(&mut self, owner: SymbolId, expands_calls: bool) {
        self.body = Body { owner: Some(owner), expands_calls, blocks: vec![Block::default()], ..Body::default() };
    }

    pub(super) fn leave(&mut self, end: Span) {
        while !self.body.blocks.is_empty() {
            self.close_block(end);
        }
        let Body { owner, labels, gotos, .. } = std::mem::take(&mut self.body);
        for (scope, name) in gotos {
            labels.seen_from(scope, name.text).inspect(|&label| self.table.refer(&name, label as SymbolId));
        }
        self.labels.extend(owner.map(|owner| (owner, labels)));
    }

    pub(super) fn link_remote_labels(&mut self) {
        for (process, name) in std::mem::take(&mut self.remote_labels) {
            let label = self.labels.get(&process).and_then(|labels| labels.seen_from_outside(name.text));
            label.inspect(|&label| self.table.refer(&name, label as SymbolId));
        }
    }

    pub(super) fn bind(&mut self, name: &Token<'a>, id: SymbolId) {
        self.visible.entry(name.text).or_default().push(id);
        match self.body.blocks.last_mut() {
            Some(block) => block.names.push((*name, id)),
            None => self.table.symbol(id).global = true,
        }
    }

    pub(super) fn look_up(&self, name: &str) -> Option<SymbolId> {
        self.visible.get(name)?.last().copied()
    }

    pub(super) fn statements(&mut self, tokens: Tokens<'_, 'a>) {
        let (outer_blocks, mut path) = (self.body.blocks.len(), Path::default());
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            match token.text {
                // A unit's own braces are the scope that its parameters are in.
                "{" if at > 0 || !self.body.calls.is_empty() => {
                    self.open_block(at == 0 || !matches!(tokens[at - 1].text, "atomic" | "d_step"));
                }
                "}" if self.body.blocks.len() > outer_blocks => self.close_block(token.shown),
                _ => {}
            }
            let mut next = self.declaration(tokens, at, SymbolKind::Variable);
            if path.may_start_statement(token) {
                next = next.or_else(|| self.label(tokens, at)).or_else(|| self.call(tokens, at));
            }
            if next.is_some() {
                path = Path::default();
            }
            at = next.unwrap_or_else(|| self.follow(&mut path, tokens, at));
        }
        // The body of a called inline may lack a brace too.
        while let Some(last) =
            tokens.last().filter(|_| !self.body.calls.is_empty() && self.body.blocks.len() > outer_blocks)
        {
            self.close_block(last.shown);
        }
    }

    fn open_block(&mut self, is_plain: bool) {
        let (outer, outer_plain) = self.body.blocks.last().map_or((0, 0), |block| (block.scope, block.plain_scope));
        // Finding a label takes a step for each scope around it, so text that is nested too deeply gets no more.
        let scope = if self.body.blocks.len() < limits::NESTING { self.body.labels.open_scope(outer) } else { outer };
        self.body.blocks.push(Block {
            names: Vec::new(),
            scope,
            plain_scope: if is_plain { scope } else { outer_plain },
        });
    }

    fn close_block(&mut self, end: Span) {
        for (name, id) in self.body.blocks.pop().into_iter().flat_map(|block| block.names) {
            self.visible.get_mut(name.text).and_then(Vec::pop);
            self.table.confine(id, name.shown, end);
        }
    }

    fn label(&mut self, tokens: Tokens<'_, 'a>, at: usize) -> Option<usize> {
        let name = name_at(tokens, at)
            .filter(|name| text(tokens, at + 1) == ":" && !self.processes.contains_key(name.text))?;
        if self.look_up(name.text).is_some_and(|known| self.is_placeholder(known)) {
            return None;
        }
        let (kind, parent) = (SymbolKind::Label, self.body.parent());
        let declared = Declared { name, kind, parent, extent: name.shown, commented: name.shown };
        let id = self.table.declare(declared, |_| format!("{}:", name.text));
        let block = self.body.blocks.last()?;
        // Of two that clash, the first counts.
        _ = self.body.labels.declare(
            Name { text: name.text, pos: name.pos },
            block.scope,
            block.plain_scope,
            id as usize,
        );
        Some(at + 2)
    }

    fn call(&mut self, tokens: Tokens<'_, 'a>, at: usize) -> Option<usize> {
        let inline = self.inlines.get(tokens[at].text).filter(|_| text(tokens, at + 1) == "(")?.clone();
        self.table.refer(&tokens[at], inline.symbol);
        let (arguments, length) = arguments(&tokens[at + 1..]);
        let mut is_pasted = vec![false; arguments.len()];
        if let Some(expansion) = self.expansion(&inline, &arguments, &mut is_pasted) {
            self.body.calls.push(inline.symbol);
            self.statements(&expansion);
            self.body.calls.pop();
        }
        // Pasted in, an argument may be a field's name or a label, so only the others are read where they stand.
        arguments
            .iter()
            .zip(is_pasted)
            .filter(|(_, is_pasted)| !is_pasted)
            .for_each(|(argument, _)| self.expression(argument));
        Some(at + 1 + length)
    }

    fn expansion(
        &mut self,
        inline: &Inline<'a>,
        arguments: &[Tokens<'_, 'a>],
        is_pasted: &mut [bool],
    ) -> Option<Vec<Token<'a>>> {
        let calls = &self.body.calls;
        if !self.body.expands_calls || calls.len() >= limits::NESTING || calls.contains(&inline.symbol) {
            return None;
        }
        let mut expansion = Vec::new();
        for (token, parameter) in inline.body.iter() {
            let start = expansion.len();
            match parameter.and_then(|number| Some((number, arguments.get(number)?))) {
                Some((number, argument)) => {
                    expansion.extend(argument.iter().map(|&part| Token { after_line_break: false, ..part }));
                    expansion.get_mut(start).into_iter().for_each(|first| first.take_spacing(token));
                    is_pasted[number] = true;
                }
                None => expansion.extend(parameter.is_none().then_some(*token)),
            }
            self.inline_tokens += expansion[start..].iter().map(Token::weight).sum::<usize>().max(1);
            if self.inline_tokens > limits::INLINE_TOKENS {
                is_pasted.fill(false);
                return None;
            }
        }
        Some(expansion)
    }
}
