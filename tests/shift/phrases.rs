use thirdshift::rules::shift::phrases::{Marker, is_stop_phrase, marker};

#[test]
fn a_marker_is_the_whole_last_line() {
    let done = [
        "[task done]",
        "Ok.\r\n\r\n**[Night Shift Done]**  \r\n",
        "好\n【任务完成】",
        "［夜间任务完成］",
        "```\nx\n```\n`[task done]`",
    ];
    done.into_iter().for_each(|answer| assert_eq!(marker(answer), Some(Marker::Done), "{answer}"));
    let talk =
        ["", "DONE", "task done", "Not [task done]", "> [task done]", "\"[task done]\"", "```\n[task done]\n```"];
    let more =
        ["~~~\n[task done]", "Say:\n\n    [task done]", "[task done]\nAlmost.", "[task done: no]", "- [task done]"];
    talk.into_iter().chain(more).for_each(|answer| assert_eq!(marker(answer), None, "{answer}"));
    assert_eq!(marker("Stuck.\n[Blocked: no key: sorry]"), Some(Marker::Blocked("no key: sorry".into())));
}

#[test]
fn a_stop_phrase_is_an_order_and_little_else() {
    let orders = [
        "收工",
        "先收工吧",
        "停止夜班。",
        "关掉夜班",
        "Stop the shift.",
        "OK, let’s call it a night!",
        "end the night shift please",
    ];
    orders.into_iter().for_each(|message| assert!(is_stop_phrase(message), "{message}"));
    let others = [
        "别收工",
        "收工还没到",
        "不要停止夜班",
        "don't stop the shift",
        "how do I stop the shift",
        "stop the shift key repeating",
    ];
    others.into_iter().for_each(|message| assert!(!is_stop_phrase(message), "{message}"));
    assert!(!is_stop_phrase(&format!("收工{}", "啊".repeat(19))));
}
