//! Keeps API keys from an administrator's sign-in, which would outlast the key's revocation.

use stepwell_kernel::ADMIN_ROLE;

use crate::store::Profile;
use crate::{Account, Error, Result, User};

/// What a caller may do to administrators' accounts. It can go into a transaction, where the user is read.
#[derive(Clone, Copy)]
pub(super) struct KeyBounds {
    is_key: bool,
}

impl KeyBounds {
    /// A key that acts for an administrator is still a key.
    pub fn of(account: &Account) -> Self {
        Self { is_key: account.key.is_some() }
    }

    /// Before a password is set, or a link made that sets one.
    pub fn check_password(self, user: &User) -> Result<()> {
        self.refuse_if(user.person.is_admin(), "set an administrator's password, or make a link that does")
    }

    /// Before a user is created or changed. Taking the role away counts, since their account could then be taken over.
    pub fn check_change(self, old: Option<&User>, profile: &Profile, roles: &[String]) -> Result<()> {
        let admin = old.filter(|old| old.person.is_admin()).map(Profile::from);
        let will_be_admin = roles.iter().any(|role| role == ADMIN_ROLE);
        self.refuse_if(admin.is_some() != will_be_admin, "give or take away the role `admin`")?;
        let Some(old) = admin else { return Ok(()) };
        self.refuse_if(old.email != profile.email, "change an administrator's email address")?;
        self.refuse_if(profile.enabled && !old.enabled, "enable an administrator")
    }

    fn refuse_if(self, applies: bool, deed: &str) -> Result<()> {
        if self.is_key && applies {
            let who = "a tenant's administrators who have signed in, and no API key,";
            return Err(Error::Forbidden(format!("Only {who} may {deed}.")));
        }
        Ok(())
    }
}
