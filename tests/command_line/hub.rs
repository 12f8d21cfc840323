//! `--encoder NAME` against a hub of our own, on this machine.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;
use topicspace::Backend;
use topicspace::burn::tensor::{bf16, f16};

use crate::shell::Shell;

const WORDS: [&str; 6] = ["[UNK]", "[CLS]", "[SEP]", "soup", "bread", "goal"];
const WIDTH: usize = 4;

/// A file of a BERT with one layer. Its weights are exact in half precision.
fn file(name: &str, dtype: Dtype) -> Vec<u8> {
    let special = |id: usize| json!([WORDS[id], id]);
    match name {
        "config.json" => json!({
            "model_type": "bert", "vocab_size": WORDS.len(), "hidden_size": WIDTH, "hidden_act": "gelu",
            "intermediate_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 1,
            "max_position_embeddings": 128,
        }),
        "tokenizer.json" => json!({
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": { "type": "Whitespace" },
            "post_processor": { "type": "BertProcessing", "cls": special(1), "sep": special(2) },
            "model": {
                "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100,
                "vocab": serde_json::Value::from_iter(WORDS.into_iter().zip(0..)),
            },
        }),
        _ => return weights(dtype),
    }
    .to_string()
    .into()
}

fn weights(dtype: Dtype) -> Vec<u8> {
    let mut shapes = vec![
        ("embeddings.word_embeddings.weight".to_owned(), vec![WORDS.len(), WIDTH]),
        ("embeddings.position_embeddings.weight".to_owned(), vec![128, WIDTH]),
    ];
    let linear = [
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "intermediate.dense",
        "output.dense",
    ];
    let norms = ["attention.output.LayerNorm", "output.LayerNorm"];
    let layers = linear.iter().chain(&norms).map(|name| format!("encoder.layer.0.{name}"));
    for layer in layers.chain(["embeddings.LayerNorm".to_owned()]) {
        let rank = if layer.ends_with("Norm") { 1 } else { 2 };
        shapes.push((format!("{layer}.weight"), vec![WIDTH; rank]));
        shapes.push((format!("{layer}.bias"), vec![WIDTH]));
    }
    let bytes = Vec::from_iter((0..128 * WIDTH).flat_map(|at| {
        let value = (at * at % 13) as f32 / 8.0 - 0.75;
        match dtype {
            Dtype::F16 => f16::from_f32(value).to_le_bytes().to_vec(),
            Dtype::BF16 => bf16::from_f32(value).to_le_bytes().to_vec(),
            _ => value.to_le_bytes().to_vec(),
        }
    }));
    let view = |(name, shape): (String, Vec<usize>)| {
        let length = shape.iter().product::<usize>() * dtype.bitsize() / 8;
        (name, TensorView::new(dtype, shape, &bytes[..length]).unwrap())
    };
    safetensors::serialize(shapes.into_iter().map(view), None).unwrap()
}

/// Serves those files, and answers as a proxy too.
struct Hub {
    address: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Hub {
    /// The first `failures` requests find it unavailable.
    fn start(failures: usize) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let log = requests.clone();
        std::thread::spawn(move || {
            for (number, stream) in listener.incoming().map(Result::unwrap).enumerate() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
                log.lock().unwrap().push(request.clone());
                answer(stream, &request, number < failures);
            }
        });
        Self { address, requests }
    }

    fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// Fits with nothing of the caller's environment, and returns the message if that fails.
    fn fit(&self, shell: &Shell, variables: &[(&str, &str)]) -> Result<(), String> {
        let mut command = shell.command("fit texts.txt --encoder some/bert --no-cstm -q -o m");
        command.env_clear().env("HOME", shell.0.path()).env("HF_ENDPOINT", &self.address);
        let output = command.envs(variables.iter().copied()).output().unwrap();
        if output.status.success() {
            Ok(())
        } else {
            Err(String::from_utf8(output.stderr).unwrap())
        }
    }
}

fn answer(mut stream: TcpStream, request: &str, fails: bool) {
    let name = request.split(' ').nth(1).and_then(|path| path.rsplit('/').next()).unwrap();
    let body = file(name, Dtype::F32);
    let status = if fails { "503 Service Unavailable" } else { "200 OK" };
    let head = format!(
        "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\
         etag: \"{name}\"\r\nx-repo-commit: {}\r\n\r\n",
        body.len(),
        "a".repeat(40),
    );
    let body = if request.starts_with("GET") { &body[..] } else { &[] };
    _ = stream.write_all(&[head.as_bytes(), body].concat());
}

fn with_texts() -> Shell {
    let shell = Shell::new(0);
    shell.write("texts.txt", &"soup bread\ngoal goal soup\n".repeat(5));
    shell
}

#[cfg(unix)]
#[test]
fn downloads_are_retried_signed_cached_and_replaced_if_bad() {
    let hub = Hub::start(1);
    let shell = with_texts();
    let home = ("HF_HOME", "~/hf");
    let offline = ("HF_HUB_OFFLINE", "1");
    assert!(hub.fit(&shell, &[home, offline]).unwrap_err().contains("HF_HUB_OFFLINE"));
    assert!(hub.take_requests().is_empty());

    std::fs::create_dir_all(shell.0.path().join("hf")).unwrap();
    shell.write("hf/token", "made-up\n");
    hub.fit(&shell, &[home]).unwrap();
    let requests = hub.take_requests();
    assert!(requests.len() == 10 && requests.iter().all(|it| it.contains("Bearer made-up")));

    hub.fit(&shell, &[home]).unwrap();
    hub.fit(&shell, &[home, offline]).unwrap();
    assert!(hub.take_requests().is_empty());

    let cached =
        format!("hf/hub/models--some--bert/snapshots/{}/model.safetensors", "a".repeat(40));
    shell.write(&cached, "<html>Please sign in</html>");
    hub.fit(&shell, &[home]).unwrap();
    assert!(shell.read(&cached) == weights(Dtype::F32));
}

#[cfg(unix)]
#[test]
fn a_proxy_that_is_set_is_never_bypassed() {
    let hub = Hub::start(0);
    let proxy = Hub::start(0);
    let socks = proxy.address.replace("http", "socks5");
    hub.fit(&with_texts(), &[("all_proxy", &socks), ("http_proxy", &proxy.address)]).unwrap();
    assert!(proxy.take_requests().iter().filter(|it| it.contains(&hub.address)).count() == 9);

    let unknown = proxy.address.replace("http", "socks");
    for variables in [
        &[("all_proxy", &*unknown)][..],
        &[("https_proxy", &proxy.address)],
        &[("HTTP_PROXY", ""), ("http_proxy", &proxy.address)],
    ] {
        let message = hub.fit(&with_texts(), variables).unwrap_err();
        assert!(message.contains("would not go through it"), "{message}");
    }
    assert!(hub.take_requests().is_empty());
    hub.fit(&with_texts(), &[("all_proxy", &unknown), ("no_proxy", "127.0.0.1")]).unwrap();
}

#[test]
fn weights_in_half_precision_give_the_same_vectors_on_every_backend() {
    let shell = with_texts();
    std::fs::create_dir(shell.0.path().join("bert")).unwrap();
    for backend in Backend::built_in() {
        let [single, half, brain] = [Dtype::F32, Dtype::F16, Dtype::BF16].map(|dtype| {
            for name in ["config.json", "tokenizer.json", "model.safetensors"] {
                std::fs::write(shell.0.path().join("bert").join(name), file(name, dtype)).unwrap();
            }
            shell.run(&format!("fit texts.txt --encoder bert --no-cstm --backend {backend} -o m"));
            shell.run("export m -o out");
            shell.array("out/word_vectors.npy").1
        });
        assert!(single.len() == 3 * WIDTH && single == half && single == brain, "{backend}");
    }
}
