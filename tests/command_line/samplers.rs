//! Choosing and tuning the samplers.

use serde_json::{Value, json};

use crate::shell::{FIT, Shell};

fn column(comparison: &Value, pointer: &str) -> Value {
    let samplers = comparison["settings"]["samplers"].as_array().unwrap();
    samplers.iter().map(|it| it.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn tuning_comes_from_flags_or_the_config_and_is_recorded() {
    let shell = Shell::new(40);
    shell.write("tuned.toml", "[sampler]\nsteps = 3\npath_length = 1.25\n[compare]\nseconds = 1");
    let fitted =
        shell.json(&format!("{FIT} --config tuned.toml --steps 5 --target-acceptance 0.9 -o m"));
    let sampler = &fitted["settings"]["sampler"];
    let recorded = ["steps", "path_length", "target_acceptance"].map(|key| &sampler[key]);
    assert_eq!(json!(recorded), json!([5, 1.25, 0.9]));
    assert!(fitted["settings"].get("compare").is_none());

    shell.run(&format!("{FIT} --sampler nuts -o m"));
    assert!(shell.run("info m").contains("NUTS"));
    assert_eq!(
        shell.json("sample m corpus.jsonl -o d --sampler nuts --draws 300")["verdict"],
        "converged"
    );
}

#[test]
fn compare_takes_its_samplers_from_a_flag_or_a_list_and_leaves_no_earlier_draws() {
    let shell = Shell::new(40);
    shell.run(&format!("{FIT} -o m"));
    let compare =
        |flags: &str| shell.json(&format!("compare m corpus.jsonl -o out --seconds 0.02 {flags}"));
    let has = |name: &str| shell.0.path().join("out").join(name).exists();

    let comparison = compare("--samplers hmc,NUTS,mh --steps 4 --target-acceptance 0.9");
    assert_eq!(column(&comparison, "/steps"), json!([4, null, null]));
    assert_eq!(column(&comparison, "/target_acceptance"), json!([0.9, 0.9, null]));
    assert_eq!(column(&compare("--samplers nuts,mh --steps 7"), "/steps"), json!([7, null]));
    shell.write("walk.toml", "[sampler]\nkind = 'mh'\ntarget_acceptance = 0.5");
    assert_eq!(
        column(&compare("--config walk.toml"), "/target_acceptance"),
        json!([null, 0.5, null])
    );
    compare("--samplers nuts,mh");
    let setup = ["corpus", "model", "backend"].map(|key| &comparison[key]);
    assert_eq!(json!(setup), json!(["corpus.jsonl", "m", "cpu"]));
    assert!(has("nuts.npy") && has("tuned-mh.npy") && !has("plain-mh.npy"));

    shell.write(
        "steps.toml",
        "[compare]\nchains = 2\nsamplers = [{ name = '../HMC, 2 steps', steps = 2 }, { name = 'long', steps = 8 }]",
    );
    std::fs::copy(shell.0.path().join("out/nuts.npy"), shell.0.path().join("out/mine.npy"))
        .unwrap();
    assert_eq!(column(&compare("--config steps.toml"), "/steps"), json!([2, 8]));
    assert!(shell.array("out/hmc-2-steps.npy").0.contains("(2,"));
    assert!(has("long.npy") && has("mine.npy") && !has("nuts.npy"));
    assert_eq!(
        column(&compare("--config steps.toml --samplers long,hmc"), "/steps"),
        json!([8, null])
    );
}

#[test]
fn a_setting_that_no_sampler_would_use_is_refused_by_its_flag() {
    let shell = Shell::new(16);
    shell.write("typo.toml", "seed = 1");
    let cases = [
        ("fit corpus.jsonl -o m --config typo.toml", "unknown field `seed`"),
        ("fit corpus.jsonl -o m --sampler mh --steps 3", "(--steps) is for HMC and NUTS"),
        ("sample m corpus.jsonl -o d --sampler nuts --path-length 2", "(--path-length) is for HMC"),
        ("sample m corpus.jsonl -o d --target-acceptance 1", "(--target-acceptance) must be"),
        ("compare m corpus.jsonl -o d --samplers mh --steps 2", "(--steps) is for HMC and NUTS"),
        ("compare m corpus.jsonl -o d --samplers hmc,hmc", "\"HMC\" twice"),
        ("compare m corpus.jsonl -o d --samplers gibbs", "(--samplers) has no \"gibbs\""),
    ];
    for (line, expected) in cases {
        let message = shell.refusal(line);
        assert!(message.contains(expected), "{line}: {message}");
    }
}
