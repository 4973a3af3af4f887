//! The table of users.

use rusqlite::{Connection, OptionalExtension, Row, params};
use tonic::Status;

use super::{Database, Result};
use crate::token::{Keys, TokenHash};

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

/// Whoever had the old token may have made them, so they end with it.
fn end_links(connection: &Connection, user: Option<UserId>) -> rusqlite::Result<usize> {
    connection.execute("UPDATE jobs SET link_hash = NULL WHERE user = ? AND link_hash IS NOT NULL", [user])
}

impl Database {
    pub fn users(&self) -> Result<Vec<User>> {
        Ok(self.0.prepare("SELECT * FROM users ORDER BY name")?.query_map([], user)?.collect::<Result<_, _>>()?)
    }

    /// Writes nothing if the token is the same, so that a server can start on a full disk.
    pub fn set_first_admin(&self, token: TokenHash) -> Result<()> {
        let transaction = self.0.unchecked_transaction()?;
        let sql = "INSERT INTO users (name, admin, token_hash) VALUES (?1, TRUE, ?2)
                   ON CONFLICT (name) DO UPDATE SET token_hash = ?2 WHERE token_hash != ?2 RETURNING id";
        let changed = transaction.query_row(sql, params![FIRST_ADMIN, token.0], |row| row.get(0)).optional()?;
        end_links(&transaction, changed)?;
        transaction.commit()?;
        Ok(())
    }

    /// Gives `None` for each name that is taken.
    pub fn add_users<'a>(
        &mut self,
        users: impl Iterator<Item = (&'a str, &'a Keys)>,
        admin: bool,
    ) -> Result<Vec<Option<User>>> {
        let transaction = self.0.transaction()?;
        let add = |(name, keys): (&str, &Keys)| {
            let sql = "INSERT INTO users (name, admin, token_hash, invitation_hash, salt) VALUES (?, ?, ?, ?, ?)
                       ON CONFLICT DO NOTHING RETURNING *";
            let values = params![name, admin, keys.token.0, keys.invitation.0, keys.salt];
            transaction.prepare_cached(sql)?.query_row(values, user).optional()
        };
        let added = users.map(add).collect::<Result<_, _>>()?;
        transaction.commit()?;
        Ok(added)
    }

    /// Uses an invitation up, and gives its user's name and its salt.
    pub fn take_invitation(&self, invitation: TokenHash) -> Result<(String, String)> {
        let mut query = self.0.prepare_cached("SELECT name, salt FROM users WHERE invitation_hash = ?")?;
        let found = query.query_row([invitation.0], |row| row.try_into()).optional()?;
        let refusal = || Status::not_found("this link has been used or replaced; sign in with your token");
        let found = found.ok_or_else(refusal)?;
        let forget = "UPDATE users SET invitation_hash = NULL, salt = NULL WHERE invitation_hash = ?";
        self.0.execute(forget, [invitation.0])?;
        Ok(found)
    }

    pub fn set_token(&mut self, name: &str, keys: Option<Keys>) -> Result<User> {
        // A change here would be undone by the file at the next start. This way nobody can be locked out, either.
        if name.eq_ignore_ascii_case(FIRST_ADMIN) {
            let message = "that user's token is the one in admin.token; delete the file and restart to replace it";
            return Err(Status::failed_precondition(message).into());
        }
        let transaction = self.0.transaction()?;
        let sql = "UPDATE users SET token_hash = ?, invitation_hash = ?, salt = ? WHERE name = ? RETURNING *";
        let (hashes, salt) = keys.map(|keys| ((keys.token.0, keys.invitation.0), keys.salt)).unzip();
        let (token, invitation) = hashes.unzip();
        let changed = transaction.query_row(sql, params![token, invitation, salt, name], user).optional()?;
        end_links(&transaction, changed.as_ref().map(|user| user.id))?;
        transaction.commit()?;
        Ok(changed.ok_or_else(|| Status::not_found(format!("there is no user `{name:.120}`")))?)
    }
}
