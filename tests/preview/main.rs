mod combining;
mod editing;
mod markdown;
mod picked;
mod server;
mod support;
mod views;
