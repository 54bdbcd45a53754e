mod claims;
mod requests;
mod texts;
