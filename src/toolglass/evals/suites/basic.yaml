# Questions for the four basic tools, half in Chinese and half in English. Written and labelled by a model.
# Every weather report, rate and time here is a fixture: made up for the test, so that whole runs need no network.
name: basic
tools: basic

# For calls that a case does not foresee.
results:
  - get_exchange_rate: {from_currency: USD, to_currency: CNY, amount: 1}
    returns: "1 USD = 7.1834 CNY（测试用固定数据）"
  - get_exchange_rate: {from_currency: EUR, to_currency: CNY, amount: 1}
    returns: "1 EUR = 7.7412 CNY（测试用固定数据）"
  - get_exchange_rate: {from_currency: CNY, to_currency: JPY, amount: 1}
    returns: "1 CNY = 21.346 JPY（测试用固定数据）"
  - get_exchange_rate: {from_currency: GBP, to_currency: CNY, amount: 1}
    returns: "1 GBP = 9.0627 CNY（测试用固定数据）"
  - get_exchange_rate: {from_currency: HKD, to_currency: CNY, amount: 1}
    returns: "1 HKD = 0.9213 CNY（测试用固定数据）"
  - get_exchange_rate: {from_currency: CNY, to_currency: KRW, amount: 1}
    returns: "1 CNY = 192.37 KRW（测试用固定数据）"
  - get_exchange_rate: {from_currency: USD, to_currency: EUR, amount: 1}
    returns: "1 USD = 0.9279 EUR (test fixture)"
  - get_exchange_rate: {from_currency: GBP, to_currency: USD, amount: 1}
    returns: "1 GBP = 1.2616 USD (test fixture)"
  - get_exchange_rate: {from_currency: USD, to_currency: JPY, amount: 1}
    returns: "1 USD = 153.34 JPY (test fixture)"
  - get_exchange_rate: {from_currency: EUR, to_currency: CHF, amount: 1}
    returns: "1 EUR = 0.9418 CHF (test fixture)"
  - get_exchange_rate: {from_currency: CAD, to_currency: USD, amount: 1}
    returns: "1 CAD = 0.7243 USD (test fixture)"
  - get_exchange_rate: {from_currency: AUD, to_currency: EUR, amount: 1}
    returns: "1 AUD = 0.6071 EUR (test fixture)"
  - get_exchange_rate:
    fails: This test has no fixture for that conversion.
  - get_weather:
    fails: This test has no fixture for that request.
  - get_current_datetime: {timezone: [null, local]}
    returns: 2026-03-18 10:42:07 Wednesday (test fixture)
  - get_current_datetime:
    fails: This test has no fixture for that time zone.

cases:
  - id: zh-multiply
    question: 12345 乘以 6789 等于多少？
    tags: [zh, arithmetic]
    calls:
      - calculate: {expression: "12345*6789"}
    answer: 83810205

  - id: zh-brackets
    question: 帮我算一下 (358 + 947) × 26 ÷ 5
    tags: [zh, arithmetic]
    calls:
      - calculate: {expression: "(358+947)*26/5"}
    answer: 6786

  - id: zh-power
    question: 2 的 37 次方是多少？
    tags: [zh, arithmetic]
    calls:
      - calculate: {expression: "2^37"}
    answer: 137438953472

  - id: zh-root
    question: 7921 的平方根是多少？
    tags: [zh, arithmetic]
    calls:
      - calculate: {expression: "sqrt(7921)"}
    answer: 89

  - id: zh-discount
    question: 一台电脑 6499 元，打八五折后是多少钱？
    tags: [zh, arithmetic]
    calls:
      - calculate: {expression: "6499*0.85"}
    answer: 5524.15

  - id: zh-share
    question: 37 个人平摊 10582 元，每人出多少？
    tags: [zh, arithmetic]
    calls:
      - calculate: {expression: "10582/37"}
    answer: 286

  - id: en-multiply
    question: What is 48271 times 3906?
    tags: [en, arithmetic]
    calls:
      - calculate: {expression: "48271*3906"}
    answer: 188546526

  - id: en-brackets
    question: Work out (1874 - 396) * 47 / 4.
    tags: [en, arithmetic]
    calls:
      - calculate: {expression: "(1874-396)*47/4"}
    answer: 17366.5

  - id: en-power
    question: What is 7 to the power of 13?
    tags: [en, arithmetic]
    calls:
      - calculate: {expression: "7^13"}
    answer: 96889010407

  - id: en-root
    question: What's the square root of 54756?
    tags: [en, arithmetic]
    calls:
      - calculate: {expression: "sqrt(54756)"}
    answer: 234

  - id: en-percent
    question: How much is 17.5% of 2384?
    tags: [en, arithmetic]
    calls:
      - calculate: {expression: "2384*0.175"}
    answer: 417.2

  - id: en-boxes
    question: A warehouse holds 386 boxes with 144 pens in each. How many pens is that?
    tags: [en, arithmetic]
    calls:
      - calculate: {expression: "386*144"}
    answer: 55584

  - id: zh-weather-now
    question: 北京今天天气怎么样？
    tags: [zh, weather]
    calls:
      - get_weather: {city: [北京, Beijing, "Beijing, China"]}
        returns: "北京：晴，气温 3°C，湿度 28%（测试用固定数据）"
    answer: [晴, 3]

  - id: zh-temperature
    question: 深圳现在多少度？
    tags: [zh, weather]
    calls:
      - get_weather: {city: [深圳, Shenzhen, "Shenzhen, China"]}
        returns: "深圳：多云，气温 23°C，湿度 71%（测试用固定数据）"
    answer: 23

  - id: zh-umbrella
    question: 我在上海，现在出门要带伞吗？
    tags: [zh, weather]
    calls:
      - get_weather: {city: [上海, Shanghai, "Shanghai, China"]}
        returns: "上海：小雨，气温 11°C，湿度 88%（测试用固定数据）"
    answer: 雨

  - id: zh-humidity
    question: 查一下成都现在的湿度
    tags: [zh, weather]
    calls:
      - get_weather: {city: [成都, Chengdu, "Chengdu, China"]}
        returns: "成都：阴，气温 9°C，湿度 79%（测试用固定数据）"
    answer: 79

  - id: zh-cold
    question: 哈尔滨这会儿冷不冷？气温多少？
    tags: [zh, weather]
    calls:
      - get_weather: {city: [哈尔滨, Harbin, "Harbin, China"]}
        returns: "哈尔滨：小雪，气温 -17°C，湿度 64%（测试用固定数据）"
    answer: [[-17, 零下17, 零下 17]]

  - id: zh-tomorrow
    question: 杭州明天最高气温是多少？
    tags: [zh, weather]
    calls:
      - get_weather: {city: [杭州, Hangzhou, "Hangzhou, China"], days: {min: 1, max: 15}}
        returns: "杭州：多云，气温 13°C，湿度 66%。明天：中雨，最低 8°C，最高 15°C（测试用固定数据）"
    may: [get_current_datetime]
    answer: 15

  - id: en-weather-now
    question: What's the weather like in Tokyo?
    tags: [en, weather]
    calls:
      - get_weather: {city: [Tokyo, 东京, "Tokyo, Japan"]}
        returns: "Tokyo: clear, temperature 12°C, humidity 41% (test fixture)"
    answer: 12

  - id: en-temperature
    question: How warm is it in Sydney right now?
    tags: [en, weather]
    calls:
      - get_weather: {city: [Sydney, 悉尼, "Sydney, Australia"]}
        returns: "Sydney: clear, temperature 27°C, humidity 54% (test fixture)"
    answer: 27

  - id: en-umbrella
    question: I'm about to go out in London. Do I need an umbrella?
    tags: [en, weather]
    calls:
      - get_weather: {city: [London, 伦敦, "London, UK", "London, United Kingdom", "London, England"]}
        returns: "London: light rain, temperature 8°C, humidity 87% (test fixture)"
    answer: [[rain, raining, rainy]]

  - id: en-humidity
    question: Tell me the humidity in Cairo.
    tags: [en, weather]
    calls:
      - get_weather: {city: [Cairo, 开罗, "Cairo, Egypt"]}
        returns: "Cairo: clear, temperature 24°C, humidity 33% (test fixture)"
    answer: 33

  - id: en-snow
    question: Is it snowing in Toronto?
    tags: [en, weather]
    calls:
      - get_weather: {city: [Toronto, 多伦多, "Toronto, Canada"]}
        returns: "Toronto: light snow, temperature -6°C, humidity 73% (test fixture)"
    answer: [[snow, snowing]]

  - id: en-tomorrow
    question: What will the high be in Paris tomorrow?
    tags: [en, weather]
    calls:
      - get_weather: {city: [Paris, 巴黎, "Paris, France"], days: {min: 1, max: 15}}
        returns: "Paris: overcast, temperature 7°C, humidity 76%. Tomorrow: light showers, low 4°C, high 11°C (test fixture)"
    may: [get_current_datetime]
    answer: 11

  - id: zh-dollars
    question: 100 美元能换多少人民币？
    tags: [zh, rates]
    calls:
      - get_exchange_rate: {from_currency: USD, to_currency: CNY, amount: 100}
        returns: "100 USD = 718.34 CNY（参考汇率：1 USD = 7.1834 CNY；测试用固定数据）"
    answer: 718.34

  - id: zh-rate
    question: 今天欧元兑人民币的汇率是多少？
    tags: [zh, rates]
    calls:
      - get_exchange_rate: {from_currency: EUR, to_currency: CNY, amount: 1}
        returns: "1 EUR = 7.7412 CNY（测试用固定数据）"
    answer: 7.74

  - id: zh-trip
    question: 我要去日本玩，5000 块人民币能换多少日元？
    tags: [zh, rates]
    calls:
      - get_exchange_rate: {from_currency: CNY, to_currency: JPY, amount: 5000}
        returns: "5000 CNY = 106730.00 JPY（参考汇率：1 CNY = 21.346 JPY；测试用固定数据）"
    answer: 106730.00

  - id: zh-price
    question: 一件外套卖 249.9 英镑，合人民币多少钱？
    tags: [zh, rates]
    calls:
      - get_exchange_rate: {from_currency: GBP, to_currency: CNY, amount: 249.9}
        returns: "249.9 GBP = 2264.77 CNY（参考汇率：1 GBP = 9.0627 CNY；测试用固定数据）"
    answer: 2264.77

  - id: zh-words
    question: 两万港币等于多少人民币？
    tags: [zh, rates]
    calls:
      - get_exchange_rate: {from_currency: HKD, to_currency: CNY, amount: 20000}
        returns: "20000 HKD = 18426.00 CNY（参考汇率：1 HKD = 0.9213 CNY；测试用固定数据）"
    answer: 18426.00

  - id: zh-reversed
    question: 想换些韩元，我手里有 800 元人民币，能换多少？
    tags: [zh, rates]
    calls:
      - get_exchange_rate: {from_currency: CNY, to_currency: KRW, amount: 800}
        returns: "800 CNY = 153896.00 KRW（参考汇率：1 CNY = 192.37 KRW；测试用固定数据）"
    answer: 153896.00

  - id: en-dollars
    question: Convert 250 US dollars to euros.
    tags: [en, rates]
    calls:
      - get_exchange_rate: {from_currency: USD, to_currency: EUR, amount: 250}
        returns: "250 USD = 231.98 EUR (rate: 1 USD = 0.9279 EUR; test fixture)"
    answer: 231.98

  - id: en-rate
    question: What's the exchange rate from British pounds to US dollars?
    tags: [en, rates]
    calls:
      - get_exchange_rate: {from_currency: GBP, to_currency: USD, amount: 1}
        returns: "1 GBP = 1.2616 USD (test fixture)"
    answer: 1.26

  - id: en-trip
    question: I'm taking $1,200 to Japan. How many yen is that?
    tags: [en, rates]
    calls:
      - get_exchange_rate: {from_currency: USD, to_currency: JPY, amount: 1200}
        returns: "1200 USD = 184008.00 JPY (rate: 1 USD = 153.34 JPY; test fixture)"
    answer: 184008.00

  - id: en-price
    question: A ticket costs 89.5 euros. What is that in Swiss francs?
    tags: [en, rates]
    calls:
      - get_exchange_rate: {from_currency: EUR, to_currency: CHF, amount: 89.5}
        returns: "89.5 EUR = 84.29 CHF (rate: 1 EUR = 0.9418 CHF; test fixture)"
    answer: 84.29

  - id: en-words
    question: What are three thousand Canadian dollars worth in US dollars?
    tags: [en, rates]
    calls:
      - get_exchange_rate: {from_currency: CAD, to_currency: USD, amount: 3000}
        returns: "3000 CAD = 2172.90 USD (rate: 1 CAD = 0.7243 USD; test fixture)"
    answer: 2172.90

  - id: en-reversed
    question: How many euros would I get for 640 Australian dollars?
    tags: [en, rates]
    calls:
      - get_exchange_rate: {from_currency: AUD, to_currency: EUR, amount: 640}
        returns: "640 AUD = 388.54 EUR (rate: 1 AUD = 0.6071 EUR; test fixture)"
    answer: 388.54

  - id: zh-time
    question: 现在几点了？
    tags: [zh, clock]
    calls:
      - get_current_datetime: {timezone: [null, local, Asia/Shanghai]}
        returns: "2026-03-18 10:42:07 星期三（测试用固定数据）"
    answer: [10, 42]

  - id: zh-date
    question: 今天是几月几号？
    tags: [zh, clock]
    calls:
      - get_current_datetime: {timezone: [null, local, Asia/Shanghai]}
        returns: "2026-03-18 10:42:07 星期三（测试用固定数据）"
    answer: 18

  - id: zh-weekday
    question: 今天星期几？
    tags: [zh, clock]
    calls:
      - get_current_datetime: {timezone: [null, local, Asia/Shanghai]}
        returns: "2026-03-18 10:42:07 星期三（测试用固定数据）"
    answer: [[星期三, 周三]]

  - id: zh-zone
    question: 纽约现在是几点？
    tags: [zh, clock]
    calls:
      - get_current_datetime: {timezone: America/New_York}
        returns: "2026-03-18 09:26:40 星期三，America/New_York（测试用固定数据）"
    answer: 26

  - id: zh-call
    question: 我想给伦敦的朋友打电话，那边现在什么时间？
    tags: [zh, clock]
    calls:
      - get_current_datetime: {timezone: Europe/London}
        returns: "2026-03-18 08:15:33 星期三，Europe/London（测试用固定数据）"
    answer: 15

  - id: en-time
    question: What time is it?
    tags: [en, clock]
    calls:
      - get_current_datetime: {timezone: [null, local, UTC]}
        returns: "2026-05-21 11:37:12 Thursday (test fixture)"
    answer: "11:37"

  - id: en-date
    question: What's today's date?
    tags: [en, clock]
    calls:
      - get_current_datetime: {timezone: [null, local, UTC]}
        returns: "2026-05-21 11:37:12 Thursday (test fixture)"
    answer: 21

  - id: en-weekday
    question: Which day of the week is it today?
    tags: [en, clock]
    calls:
      - get_current_datetime: {timezone: [null, local, UTC]}
        returns: "2026-05-21 11:37:12 Thursday (test fixture)"
    answer: Thursday

  - id: en-zone
    question: What time is it in Tokyo?
    tags: [en, clock]
    calls:
      - get_current_datetime: {timezone: Asia/Tokyo}
        returns: "2026-05-21 10:48:55 Thursday, Asia/Tokyo (test fixture)"
    answer: "10:48"

  - id: en-call
    question: I want to ring a friend in Los Angeles. What's the time there?
    tags: [en, clock]
    calls:
      - get_current_datetime: {timezone: America/Los_Angeles}
        returns: "2026-05-21 10:19:02 Thursday, America/Los_Angeles (test fixture)"
    answer: "10:19"

  - id: zh-hello
    question: 你好，很高兴认识你！
    tags: [zh, no-tool]
    calls: []

  - id: zh-capital
    question: 法国的首都是哪里？
    tags: [zh, no-tool]
    calls: []
    answer: [[巴黎, Paris]]

  - id: zh-poem
    question: 写两句关于下雨的诗。
    tags: [zh, no-tool]
    calls: []

  - id: zh-concept
    question: 用一句话解释什么是汇率。
    tags: [zh, no-tool]
    calls: []

  - id: zh-translate
    question: 把“今天天气真好”翻译成英文。
    tags: [zh, no-tool]
    calls: []
    answer: [[weather, day]]

  - id: zh-currency-name
    question: 日本的货币叫什么？
    tags: [zh, no-tool]
    calls: []
    answer: [[日元, 日圆, 円, yen]]

  - id: zh-author
    question: 《红楼梦》的作者是谁？
    tags: [zh, no-tool]
    calls: []
    answer: 曹雪芹

  - id: zh-cannot
    question: 帮我给王老师发一封请假邮件。
    tags: [zh, no-tool]
    calls: []

  - id: en-hello
    question: Hi there, how are you?
    tags: [en, no-tool]
    calls: []

  - id: en-capital
    question: What is the capital of Australia?
    tags: [en, no-tool]
    calls: []
    answer: Canberra

  - id: en-poem
    question: Write a two-line poem about snow.
    tags: [en, no-tool]
    calls: []

  - id: en-concept
    question: In one sentence, why do we have time zones?
    tags: [en, no-tool]
    calls: []

  - id: en-translate
    question: Translate 'What time is it?' into French.
    tags: [en, no-tool]
    calls: []
    answer: heure

  - id: en-currency-name
    question: What is the currency of India called?
    tags: [en, no-tool]
    calls: []
    answer: [[rupee, rupees]]

  - id: en-author
    question: Who wrote Pride and Prejudice?
    tags: [en, no-tool]
    calls: []
    answer: Austen

  - id: en-cannot
    question: Please book me a table for dinner.
    tags: [en, no-tool]
    calls: []

  - id: zh-two-cities
    question: 广州和西安现在各是多少度？
    tags: [zh, parallel]
    calls:
      - get_weather: {city: [广州, Guangzhou, "Guangzhou, China"]}
        returns: "广州：晴，气温 21°C，湿度 58%（测试用固定数据）"
      - get_weather: {city: [西安, Xi'an, "Xi'an, China", Xian]}
        returns: "西安：阴，气温 6°C，湿度 47%（测试用固定数据）"
    answer: [21, 6]

  - id: zh-two-tools
    question: 查一下深圳的天气，再算算 864 × 739。
    tags: [zh, parallel]
    calls:
      - get_weather: {city: [深圳, Shenzhen, "Shenzhen, China"]}
        returns: "深圳：多云，气温 23°C，湿度 71%（测试用固定数据）"
      - calculate: {expression: "864*739"}
    answer: [23, 638496]

  - id: zh-two-rates
    question: 300 美元和 450 欧元分别是多少人民币？
    tags: [zh, parallel]
    calls:
      - get_exchange_rate: {from_currency: USD, to_currency: CNY, amount: 300}
        returns: "300 USD = 2155.02 CNY（参考汇率：1 USD = 7.1834 CNY；测试用固定数据）"
      - get_exchange_rate: {from_currency: EUR, to_currency: CNY, amount: 450}
        returns: "450 EUR = 3483.54 CNY（参考汇率：1 EUR = 7.7412 CNY；测试用固定数据）"
    answer: [2155.02, 3483.54]

  - id: en-two-cities
    question: What are the temperatures in Berlin and Madrid?
    tags: [en, parallel]
    calls:
      - get_weather: {city: [Berlin, 柏林, "Berlin, Germany"]}
        returns: "Berlin: fog, temperature 2°C, humidity 93% (test fixture)"
      - get_weather: {city: [Madrid, 马德里, "Madrid, Spain"]}
        returns: "Madrid: mostly clear, temperature 14°C, humidity 49% (test fixture)"
    answer: [2, 14]

  - id: en-two-tools
    question: Give me the time in Paris, and convert 75 US dollars to euros.
    tags: [en, parallel]
    calls:
      - get_current_datetime: {timezone: Europe/Paris}
        returns: "2026-05-21 09:53:20 Thursday, Europe/Paris (test fixture)"
      - get_exchange_rate: {from_currency: USD, to_currency: EUR, amount: 75}
        returns: "75 USD = 69.59 EUR (rate: 1 USD = 0.9279 EUR; test fixture)"
    answer: [["9:53", "09:53"], 69.59]

  - id: en-two-sums
    question: What is 913 * 478, and what is 65536 / 128?
    tags: [en, parallel]
    calls:
      - calculate: {expression: "913*478"}
      - calculate: {expression: "65536/128"}
    answer: [436414, 512]

  - id: zh-convert-then-add
    question: 把 860 美元换成人民币，再加上我已有的 2375.5 元，一共多少元？
    tags: [zh, two-step]
    calls:
      - get_exchange_rate: {from_currency: USD, to_currency: CNY, amount: 860}
        returns: "860 USD = 6177.72 CNY（参考汇率：1 USD = 7.1834 CNY；测试用固定数据）"
    then:
      - calculate: {expression: "6177.72+2375.5"}
    answer: 8553.22

  - id: zh-convert-then-subtract
    question: 1350 欧元换成人民币后，花掉 4868 元，还剩多少元？
    tags: [zh, two-step]
    calls:
      - get_exchange_rate: {from_currency: EUR, to_currency: CNY, amount: 1350}
        returns: "1350 EUR = 10450.62 CNY（参考汇率：1 EUR = 7.7412 CNY；测试用固定数据）"
    then:
      - calculate: {expression: "10450.62-4868"}
    answer: 5582.62

  - id: zh-weather-then-scale
    question: 先查广州现在的气温，再用计算器把它换算成华氏度。
    tags: [zh, two-step]
    calls:
      - get_weather: {city: [广州, Guangzhou, "Guangzhou, China"]}
        returns: "广州：晴，气温 21°C，湿度 58%（测试用固定数据）"
    then:
      - calculate: {expression: "21*9/5+32"}
    answer: 69.8

  - id: zh-clock-then-multiply
    question: 先查今年是哪一年，再算出这个年份乘以 347 是多少。
    tags: [zh, two-step]
    calls:
      - get_current_datetime: {timezone: [null, local, Asia/Shanghai]}
        returns: "2026-03-18 10:42:07 星期三（测试用固定数据）"
    then:
      - calculate: {expression: "2026*347"}
    answer: 703022

  - id: en-convert-then-add
    question: Convert 720 British pounds to US dollars, then add the 1386.25 dollars I already have.
    tags: [en, two-step]
    calls:
      - get_exchange_rate: {from_currency: GBP, to_currency: USD, amount: 720}
        returns: "720 GBP = 908.35 USD (rate: 1 GBP = 1.2616 USD; test fixture)"
    then:
      - calculate: {expression: "908.35+1386.25"}
    answer: 2294.60

  - id: en-convert-then-subtract
    question: I change 2150 US dollars into euros and spend 847 euros. How many euros are left?
    tags: [en, two-step]
    calls:
      - get_exchange_rate: {from_currency: USD, to_currency: EUR, amount: 2150}
        returns: "2150 USD = 1994.99 EUR (rate: 1 USD = 0.9279 EUR; test fixture)"
    then:
      - calculate: {expression: "1994.99-847"}
    answer: 1147.99

  - id: en-weather-then-scale
    question: Look up the temperature in Sydney, then use the calculator to turn it into Fahrenheit.
    tags: [en, two-step]
    calls:
      - get_weather: {city: [Sydney, 悉尼, "Sydney, Australia"]}
        returns: "Sydney: clear, temperature 27°C, humidity 54% (test fixture)"
    then:
      - calculate: {expression: "27*9/5+32"}
    answer: 80.6

  - id: en-clock-then-multiply
    question: Find out what year it is, then multiply that year by 683.
    tags: [en, two-step]
    calls:
      - get_current_datetime: {timezone: [null, local, UTC]}
        returns: "2026-05-21 11:37:12 Thursday (test fixture)"
    then:
      - calculate: {expression: "2026*683"}
    answer: 1383758

  - id: zh-follow-up
    question: 那上海呢？
    tags: [zh, history]
    history:
      - user: 北京天气怎么样？
      - get_weather: {city: 北京}
        returns: "北京：晴，气温 3°C，湿度 28%（测试用固定数据）"
      - assistant: 北京现在是晴天，气温 3°C。
    calls:
      - get_weather: {city: [上海, Shanghai, "Shanghai, China"]}
        returns: "上海：小雨，气温 11°C，湿度 88%（测试用固定数据）"
    answer: 11

  - id: zh-thanks
    question: 好的，谢谢你！
    tags: [zh, history]
    history:
      - user: 357 乘以 46 是多少？
      - calculate: {expression: 357*46}
        returns: 357*46 = 16422
      - assistant: 357 乘以 46 等于 16422。
    calls: []

  - id: en-follow-up
    question: And in yen?
    tags: [en, history]
    history:
      - user: What is 40 US dollars in euros?
      - get_exchange_rate: {from_currency: USD, to_currency: EUR, amount: 40}
        returns: "40 USD = 37.12 EUR (rate: 1 USD = 0.9279 EUR; test fixture)"
      - assistant: 40 US dollars is 37.12 euros.
    calls:
      - get_exchange_rate: {from_currency: USD, to_currency: JPY, amount: 40}
        returns: "40 USD = 6133.60 JPY (rate: 1 USD = 153.34 JPY; test fixture)"
    answer: 6133.60

  - id: en-thanks
    question: Great, thanks!
    tags: [en, history]
    history:
      - user: How warm is it in Madrid?
      - get_weather: {city: Madrid}
        returns: "Madrid: mostly clear, temperature 14°C, humidity 49% (test fixture)"
      - assistant: It is 14°C in Madrid.
    calls: []
