//! Agents side by side, whose requests are dearer than the room that is first kept for one.

use thirdshift::engine::agents::purse::{Balance, LEAST_SHARE_USD, Purse, Share};

/// What four agents that never finish spend in all. Each request is paid before its price is known.
fn spent_by_four(limit: f64, request: f64) -> f64 {
    let purse = Purse::default();
    let mut waiting: Vec<Share> = (0..4).map(|_| purse.queue(vec!["run".into()], "/work", true)).collect();
    let mut working: Vec<(Share, f64, f64)> = Vec::new();
    let mut settled = 0.0;
    loop {
        for share in std::mem::take(&mut waiting) {
            let balance = [Balance { run: "run", usd: limit - settled }];
            match (settled < limit).then(|| share.take(&balance, LEAST_SHARE_USD)).flatten() {
                Some(allowed) => working.push((share, allowed, 0.0)),
                None => waiting.push(share),
            }
        }
        if working.is_empty() {
            return settled;
        }
        purse.note_request(request);
        for (share, allowed, spent) in std::mem::take(&mut working) {
            if spent + request < allowed {
                working.push((share, allowed, spent + request));
            } else {
                settled += spent + request;
                drop(share);
                waiting.push(purse.queue(vec!["run".into()], "/work", true));
            }
        }
    }
}

#[test]
fn the_total_passes_the_limit_by_one_request_at_most() {
    for limit in [1.0, 4.0, 7.5, 10.0, 25.0, 50.0, 200.0] {
        for request in (1..=30).map(|dimes| f64::from(dimes) / 10.0) {
            let spent = spent_by_four(limit, request);
            assert!((limit..=limit + request + 1e-9).contains(&spent), "${spent} of ${limit}, at ${request} each");
        }
    }
}

#[test]
fn with_little_money_the_others_start_once_the_first_request_is_priced() {
    let purse = Purse::default();
    let shares: Vec<Share> = (0..3).map(|_| purse.queue(vec!["run".into()], "/work", true)).collect();
    let starts = |share: &Share| share.take(&[Balance { run: "run", usd: 10.0 }], LEAST_SHARE_USD).is_some();
    assert!(starts(&shares[0]) && !starts(&shares[1]));
    let mut news = purse.next_change();
    purse.note_request(0.05);
    assert_eq!(news.try_recv(), Ok(Some(())));
    assert!(starts(&shares[1]) && starts(&shares[2]));
}
