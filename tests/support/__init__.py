"""What several test files share: models, tables and engines."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
