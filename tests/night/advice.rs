use thirdshift::base::failure::Exit;
use thirdshift::rules::spent::Limit;
use thirdshift::work::run::RunSummary;
use thirdshift::work::run::summary::Terminal;

#[test]
fn the_way_on_from_a_run_is_one_that_can_work() {
    let endings = [
        ("build-blocked", Exit::Failed, "The builder cannot go on: no flag (--fast).", None, Some("")),
        (
            "cost-spent",
            Exit::BudgetSpent,
            "The run reached its limit of $5.00 (--max-usd).",
            Some(Limit::Usd),
            Some("--max-usd"),
        ),
        ("cost-spent", Exit::BudgetSpent, "The night reached its limit of $5.00 (--max-usd).", None, Some("")),
        ("checks-red-spent", Exit::BudgetSpent, "Red, after 3 red runs (--max-red).\nA log", None, Some("--max-red")),
        ("staleness-expired", Exit::Overtaken, "`thirdshift run 1` merges that in.", None, None),
        ("not-agreed", Exit::NotAgreed, "Start the work again to be asked.", None, None),
        ("approved", Exit::Done, "", None, None),
    ];
    for (slug, exit, message, limit, flag) in endings {
        let outcome = Some(Terminal { slug: slug.into(), exit, message: message.into(), limit, precise: None });
        let advice = RunSummary { id: "run-1".into(), key: "one".into(), outcome, ..RunSummary::default() }.way_on();
        let rest = advice.as_ref().map(|advice| advice.strip_prefix("thirdshift run --resume run-1").unwrap());
        assert_eq!(rest.map(|rest| rest.split(' ').nth(1).unwrap_or_default()), flag, "{message}");
    }
}
