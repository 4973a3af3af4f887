//! The table of users.

use rusqlite::{OptionalExtension, Row, params};
use tonic::Status;

use super::{Database, Result};
use crate::token::TokenHash;

/// The user whose token is in `admin.token`.
const FIRST_ADMIN: &str = "admin";

pub type UserId = i64;

pub struct User {
    pub id: UserId,
    pub name: String,
    pub admin: bool,
    /// `None` if the user is revoked.
    pub token: Option<TokenHash>,
    pub stored_bytes: u64,
}

fn user(row: &Row) -> rusqlite::Result<User> {
    Ok(User {
        id: row.get("id")?,
        name: row.get("name")?,
        admin: row.get("admin")?,
        token: row.get::<_, Option<_>>("token_hash")?.map(TokenHash),
        stored_bytes: row.get("stored_bytes")?,
    })
}

impl Database {
    pub fn users(&self) -> Result<Vec<User>> {
        Ok(self.0.prepare("SELECT * FROM users ORDER BY name")?.query_map([], user)?.collect::<Result<_, _>>()?)
    }

    /// Writes nothing if the token is the same, so that a server can start on a full disk.
    pub fn set_first_admin(&self, token: TokenHash) -> Result<()> {
        self.0.execute(
            "INSERT INTO users (name, admin, token_hash) VALUES (?1, TRUE, ?2)
             ON CONFLICT (name) DO UPDATE SET token_hash = ?2 WHERE token_hash != ?2",
            params![FIRST_ADMIN, token.0],
        )?;
        Ok(())
    }

    /// Gives `None` for each name that is taken.
    pub fn add_users<'a>(
        &mut self,
        users: impl Iterator<Item = (&'a str, TokenHash)>,
        admin: bool,
    ) -> Result<Vec<Option<User>>> {
        let transaction = self.0.transaction()?;
        let add = |(name, token): (&str, TokenHash)| {
            let sql = "INSERT INTO users (name, admin, token_hash) VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING *";
            transaction.prepare_cached(sql)?.query_row(params![name, admin, token.0], user).optional()
        };
        let added = users.map(add).collect::<Result<_, _>>()?;
        transaction.commit()?;
        Ok(added)
    }

    pub fn set_token(&mut self, name: &str, token: Option<TokenHash>) -> Result<User> {
        // A change here would be undone by the file at the next start. This way nobody can be locked out, either.
        if name.eq_ignore_ascii_case(FIRST_ADMIN) {
            let message = "that user's token is the one in admin.token; delete the file and restart to replace it";
            return Err(Status::failed_precondition(message).into());
        }
        let transaction = self.0.transaction()?;
        let sql = "UPDATE users SET token_hash = ? WHERE name = ? RETURNING *";
        let changed = transaction.query_row(sql, params![token.map(|token| token.0), name], user).optional()?;
        transaction.commit()?;
        Ok(changed.ok_or_else(|| Status::not_found(format!("there is no user `{name:.120}`")))?)
    }
}
